package io.meerkat.replication.outbox;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Topic;
import io.meerkat.host.Worker;
import io.meerkat.messages.Batch;
import io.meerkat.messages.BatchHeader;
import io.meerkat.messages.Message;
import io.meerkat.model.value.Node;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.StateMachine;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * The reading end of {@link Outbox}es. It stands between a follower and its state machine, lets each sender's
 * {@link Batch}es through only in order, and tells the senders in heartbeats which items are safely on disk. The machine
 * must drop repeats itself, since several senders have the same items. Thread-safe.
 */
public final class Acknowledgements implements StateMachine {
    private static final int MOST_SENDERS = 32;
    private static final long FLUSH_EVERY_MILLIS = 2_000;

    /**
     * Where one sender's items have got to.
     *
     * @param known whether all before {@code next} were seen to arrive, rather than taken on trust
     */
    private record Chain(long next, boolean known, boolean hole) {}

    private final StateMachine machine;
    private final Follower follower;
    private final Runnable flush;
    private final Worker worker;
    private final Map<String, Chain> chains = new LinkedHashMap<>();
    private boolean trusting;
    private volatile Map<String, Heartbeat.Receipt> given = Map.of();

    private Acknowledgements(
            String name, Topic topic, StateMachine machine, Runnable flush, Replica replica, Followers followers) {
        this.machine = machine;
        this.flush = flush;
        this.worker = replica.host().worker("acknowledge-" + Node.spelling(topic), this::step);
        this.follower = followers.follow(name, topic, this);
        // Senders wait only for a reader that has caught up.
        replica.contribute(draft -> {
            if (follower.isCaughtUp()) {
                draft.receipts().put(topic, given);
            }
        });
        if (!replica.isAlone()) {
            followers.runBeside(worker);
        }
    }

    /**
     * As {@link Followers#follow}, for a topic that outboxes write to.
     *
     * @param flush forces to disk all that the machine has applied
     */
    public static Follower follow(
            String name, Topic topic, StateMachine machine, Runnable flush, Replica replica, Followers followers) {
        return new Acknowledgements(name, topic, machine, flush, replica, followers).follower;
    }

    @Override
    public boolean reads(Class<? extends Message> type) {
        return machine.reads(type);
    }

    /** A batch that follows a missing one is dropped, since its sender will send both again. */
    @Override
    public void apply(Message message, Delivery delivery) {
        if (!(message instanceof Batch batch)) {
            machine.apply(message, delivery);
        } else if (admits(batch.header())) {
            machine.apply(message, delivery);
            stored(batch.header(), batch.size());
        }
    }

    @Override
    public Bookmark resume() {
        return unmark(machine.resume());
    }

    @Override
    public void checkpoint(Bookmark bookmark) {
        machine.checkpoint(mark(bookmark));
    }

    @Override
    public Duration checkpointEvery() {
        return machine.checkpointEvery();
    }

    @Override
    public void onGap(Gap gap) {
        if (gap.kind() == Gap.Kind.MISSED) {
            trustSenders();
        }
        machine.onGap(gap);
    }

    @Override
    public void onCaughtUp(Delivery end) {
        machine.onCaughtUp(end);
    }

    @Override
    public void snapshot(OutputStream out, Runnable release) throws IOException {
        new DataOutputStream(out).writeUTF(mark(Bookmark.START).text());
        machine.snapshot(out, release);
    }

    @Override
    public void restore(InputStream in, Bookmark bookmark) throws IOException {
        var marked = new Bookmark(bookmark.text() + new DataInputStream(in).readUTF());
        machine.restore(in, marked);
        unmark(marked);
    }

    /** Retention has removed batches for good, so until the follower has caught up, a jump in the numbers is accepted. */
    private synchronized void trustSenders() {
        chains.clear();
        trusting = true;
    }

    /** Adds each sender's next number to a bookmark, so that batches which are lost while the process is down are noticed too. */
    private synchronized Bookmark mark(Bookmark bookmark) {
        var text = new StringJoiner("\n").add(bookmark.text());
        chains.forEach((sender, chain) -> {
            if (chain.known()) {
                text.add(chain.next() + " " + sender);
            }
        });
        return new Bookmark(text.toString());
    }

    /** Takes back what {@link #mark} added, and returns the bookmark itself. */
    private synchronized Bookmark unmark(Bookmark marked) {
        chains.clear();
        trusting = false;
        List<String> lines = marked.text().lines().toList();
        lines.stream()
                .skip(1)
                .map(line -> line.split(" ", 2))
                .forEach(chain -> chains.put(chain[1], new Chain(Long.parseLong(chain[0]), true, false)));
        return lines.isEmpty() ? Bookmark.START : new Bookmark(lines.get(0));
    }

    private synchronized boolean admits(BatchHeader header) {
        trusting &= !follower.isCaughtUp();
        Chain chain = chains.getOrDefault(header.sender(), trusting ? null : new Chain(0, true, false));
        if (chain == null || !chain.known() || header.first() <= Math.max(chain.next(), header.oldest())) {
            return true;
        }
        chains.put(header.sender(), new Chain(chain.next(), true, true));
        worker.wake();
        return false;
    }

    private synchronized void stored(BatchHeader header, int items) {
        Chain before = chains.remove(header.sender());
        long next = Math.max(header.oldest(), before == null ? 0 : before.next());
        chains.put(
                header.sender(),
                header.first() <= next
                        ? new Chain(Math.max(next, header.first() + items), true, false)
                        : new Chain(next, false, true));
        if (chains.size() > MOST_SENDERS) {
            chains.remove(chains.keySet().iterator().next());
        }
    }

    private synchronized Map<String, Heartbeat.Receipt> due() {
        Map<String, Heartbeat.Receipt> due = new TreeMap<>();
        chains.forEach((sender, chain) -> due.put(sender, new Heartbeat.Receipt(chain.next(), chain.hole())));
        return due;
    }

    private long step() {
        Map<String, Heartbeat.Receipt> due = due();
        if (!due.equals(given)) {
            flush.run();
            given = due;
        }
        return FLUSH_EVERY_MILLIS;
    }
}
