package io.meerkat.receiver.appending;

import io.meerkat.messages.LogRecord.Spooled;
import java.util.Map;
import java.util.TreeMap;

/**
 * After an outage, keeps this receiver from sending its backlog much faster than the other receivers send theirs.
 * Readers put the backlogs in order of time, and can hold back only so much. All times are this process's elapsed time,
 * so wrong wall clocks do not matter. Thread-safe.
 */
final class Pacing {
    private static final long GRACE = Spooled.GRACE.toMillis();
    private static final long LEAD_MILLIS = 250;
    private static final int MOST_PEERS = 256;

    /**
     * Another receiver, which has sent all that it accepted before {@code frontier}. Delay on the way makes that time
     * seem later, so two receivers never wait for each other.
     */
    private record Peer(long frontier, long heardAt) {}

    private final Map<String, Peer> peers = new TreeMap<>();

    synchronized void hear(MessageHead head, long now) {
        String id = head.stamp().receiver();
        head.succeeds().forEach(peers::remove);
        if (peers.size() >= MOST_PEERS && !peers.containsKey(id)) {
            peers.values().removeIf(peer -> now - peer.heardAt() > GRACE);
        }
        if (peers.size() < MOST_PEERS || peers.containsKey(id)) {
            peers.put(id, new Peer(now - head.age(), now));
        }
    }

    /**
     * Whether readers are waiting for another receiver, and would have to hold what comes after {@code frontier}.
     *
     * @param beginning where this backlog began; readers wait for no receiver that was far behind even then
     * @param connectedAt since when the others have had the chance to speak
     */
    synchronized boolean isAhead(long frontier, long beginning, long connectedAt, long now) {
        return peers.values().stream()
                .anyMatch(peer -> peer.frontier() < frontier - LEAD_MILLIS
                        && peer.frontier() >= beginning - GRACE
                        && now - Math.max(peer.heardAt(), connectedAt) <= GRACE);
    }
}
