package io.meerkat.producer.acting;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Topic;
import io.meerkat.host.Host;
import io.meerkat.messages.Signal;
import io.meerkat.messages.Wire;
import io.meerkat.messages.execution.Execution;
import io.meerkat.model.value.Json;
import io.meerkat.producer.backlog.Backlog;
import io.meerkat.producer.backlog.Task;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Lease;
import io.meerkat.replication.following.Publisher;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Publishes what this replica has done, as ACTION records, and repeats each until it has been read back. That needs no
 * lease. Not thread-safe.
 */
final class ActionRecords {
    private static final int MESSAGE_BYTES = 256 << 10;
    private static final int RECORDS_A_MESSAGE = 250;
    private static final long AGAIN_MILLIS = 3_000;
    private static final long POLL_MILLIS = 250;
    private static final long PROPOSAL_MILLIS = 60_000;

    private record Proposal(Execution.Ruling outcome, long at) {}

    private final Backlog backlog;
    private final Bus bus;
    private final Host host;
    private final boolean alone;
    private final Set<String> unsent = new LinkedHashSet<>();

    /** When each was sent, the earliest first. */
    private final Map<String, Long> sent = new LinkedHashMap<>();

    /** The earliest first. */
    private final Map<String, Proposal> proposals = new LinkedHashMap<>();

    private final List<Execution> copies = new ArrayList<>();
    private boolean uncommitted;

    ActionRecords(Backlog backlog, Bus bus, Replica replica) {
        this.backlog = backlog;
        this.bus = bus;
        this.host = replica.host();
        this.alone = replica.isAlone();
    }

    /**
     * Publishes something that this replica has done or decided. With no peers, the record is only a second copy, so it
     * is published at once only if it is {@code vital}.
     */
    void publish(Execution execution, boolean vital) {
        uncommitted = true;
        if (!alone) {
            repeat(execution.id());
        } else if (vital) {
            copies.add(execution);
        }
    }

    /** Whether an execution has changed since this was last asked, and so should be committed soon. */
    boolean takeUncommitted() {
        boolean was = uncommitted;
        uncommitted = false;
        return was;
    }

    /**
     * Publishes an outcome, which counts only once it has been read back. If it were stored first, it could lie
     * unpublished while the next lease holder gave another, and the rules would be told both.
     */
    void propose(String id, Execution.Ruling outcome) {
        Proposal earlier = proposals.remove(id);
        boolean same = earlier != null && earlier.outcome().status() == outcome.status();
        proposals.put(id, new Proposal(earlier != null && same ? earlier.outcome() : outcome, host.elapsed()));
        repeat(id);
    }

    /** Publishes an execution as it stands, in case the stream does not have it. */
    void repeat(String id) {
        sent.remove(id);
        unsent.add(id);
    }

    /**
     * For a lone producer, which needs its records only to rebuild a damaged journal or history. They are sent once, and not
     * read back. Any thread may call this.
     */
    void keepInStream(List<Execution> executions) {
        for (int from = 0; from < executions.size(); from += RECORDS_A_MESSAGE) {
            var some =
                    new Signal.Actions(executions.subList(from, Math.min(executions.size(), from + RECORDS_A_MESSAGE)));
            var unused = new Publisher(bus).publish(Topic.SIGNALS, some);
        }
    }

    boolean isUnpublished(String id) {
        return unsent.contains(id) || sent.containsKey(id);
    }

    /**
     * Takes note of a record that has come from the stream. {@code known} is the execution with that record merged in.
     */
    void readBack(Execution record, Execution known) {
        if (known.outcome() != null) {
            proposals.remove(record.id());
        }
        if (sent.containsKey(record.id()) && record.merge(known).equals(record)) {
            sent.remove(record.id());
        }
    }

    /** Sends one message at most. Only a replica that is {@code following} can tell that one has not come back. */
    long send(boolean following) {
        keepInStream(List.copyOf(copies));
        copies.clear();
        boolean away = bus.outage().isPresent();
        long now = host.elapsed();
        for (var each = sent.entrySet().iterator(); each.hasNext(); each.remove()) {
            var earliest = each.next();
            if (!away && (!following || now - earliest.getValue() < AGAIN_MILLIS)) {
                break;
            }
            unsent.add(earliest.getKey());
        }
        for (var each = proposals.values().iterator();
                each.hasNext() && now - each.next().at() > PROPOSAL_MILLIS; ) {
            each.remove();
        }
        List<byte[]> batch = new ArrayList<>();
        long bytes = 0;
        for (Iterator<String> ids = unsent.iterator(); !away && ids.hasNext(); ids.remove()) {
            String id = ids.next();
            Task task = backlog.find(id);
            if (task == null) {
                continue;
            }
            Execution execution = task.execution();
            Proposal proposal = proposals.get(id);
            if (proposal != null && execution.outcome() == null && now - proposal.at() < Lease.PERIOD_MILLIS) {
                execution = execution.withOutcome(proposal.outcome());
            }
            byte[] json = Json.MAPPER.writeValueAsBytes(execution);
            bytes += json.length;
            if (bytes > MESSAGE_BYTES && !batch.isEmpty()) {
                break;
            }
            batch.add(json);
            sent.put(id, now);
        }
        if (!batch.isEmpty()) {
            // Only a record that comes back counts, so its confirm says nothing more.
            var unused = bus.publish(Topic.SIGNALS, Wire.encode(new Signal.Actions(List.of()), batch));
        }
        if (unsent.isEmpty() && sent.isEmpty()) {
            return Long.MAX_VALUE;
        }
        return away || unsent.isEmpty() ? POLL_MILLIS : 0;
    }
}
