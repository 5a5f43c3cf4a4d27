package io.meerkat.replication.cluster;

import io.meerkat.bus.Lineage;
import io.meerkat.bus.Topic;
import io.meerkat.messages.Wire;
import io.meerkat.model.value.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/**
 * A heartbeat: all that one process says about itself. Releases run side by side during an upgrade, so components may
 * be added but not renamed.
 *
 * @param replica unique to one run of one process
 * @param name how an operator knows the process
 * @param leaving it is stopping, and need not be waited for
 * @param readers by the name of the follower
 * @param leases those that it is fit to hold, and whether it does
 * @param receipts by topic, and then by sender
 * @param facts what one service's replicas tell each other, under names that begin with the service's
 * @param problems in words for an operator
 */
public record Heartbeat(
        int format,
        String replica,
        String name,
        List<String> services,
        long uptime,
        long wall,
        boolean leaving,
        Map<String, Reader> readers,
        Map<String, Boolean> leases,
        Map<Topic, Map<String, Receipt>> receipts,
        Map<String, String> facts,
        List<String> problems) {
    /** The fact in which a process gives its {@link Wire#GENERATION}. */
    public static final String GENERATION = "generation";

    static final int FORMAT = 1;

    /** How a follower is doing. Only one that is following counts as ready. */
    public enum State {
        /** It is looking for a peer to copy its state from, or is copying. */
        SYNCING,
        CATCHING_UP,
        FOLLOWING,
        /** A handler or the checkpoint keeps throwing, and is being tried again. */
        FAILING,
        /** It has met a message from a later release, or the process is stopping. */
        STOPPED
    }

    /** One follower. It has no lineage until it has read a message. */
    public record Reader(
            Topic topic,
            State state,
            long epoch,
            long offset,
            @Nullable Lineage lineage) {
        /** By how many offsets it is behind the furthest reader of its topic in these processes. */
        public long lagAmong(List<Heartbeat> processes) {
            return processes.stream()
                    .flatMap(process -> process.readers().values().stream())
                    .filter(other -> other.topic == topic)
                    .max(Comparator.comparingLong(Reader::epoch).thenComparingLong(Reader::offset))
                    .map(other -> Math.max(0, other.epoch > epoch ? other.offset + 1 : other.offset - offset))
                    .orElse(0L);
        }
    }

    /**
     * What a reader has of one sender's items.
     *
     * @param next all before this number are on its disk
     * @param hole it has met a later one, and waits for those in between
     */
    public record Receipt(long next, boolean hole) {}

    /** The parts of the next heartbeat, for those that contribute to it. */
    public record Draft(
            Map<String, Reader> readers,
            Map<String, Boolean> leases,
            Map<Topic, Map<String, Receipt>> receipts,
            Map<String, String> facts,
            List<String> problems) {
        Draft() {
            this(new TreeMap<>(), new TreeMap<>(), new TreeMap<>(), new TreeMap<>(), new ArrayList<>());
        }
    }

    /** Empty for the heartbeat of a later release that has changed the format. */
    public static Optional<Heartbeat> read(byte[] note) {
        try (JsonParser in = Json.MAPPER.createParser(note)) {
            in.nextToken();
            if ("format".equals(in.nextName()) && in.nextIntValue(0) > FORMAT) {
                return Optional.empty();
            }
        }
        return Optional.of(Json.MAPPER.readValue(note, Heartbeat.class));
    }

    /** The newest generation of messages that the process can read. */
    public int generation() {
        return Integer.parseInt(facts.getOrDefault(GENERATION, "1"));
    }

    public boolean serves(String service) {
        return services.contains(service);
    }

    /** The service's own followers, and those that all the services of the process share, in order of name. */
    public Map<String, Reader> readersOf(String service) {
        Map<String, Reader> own = new TreeMap<>(readers);
        services.stream()
                .filter(other -> !other.equals(service))
                .forEach(other -> own.keySet().removeIf(follower -> follower.startsWith(other + ".")));
        return own;
    }
}
