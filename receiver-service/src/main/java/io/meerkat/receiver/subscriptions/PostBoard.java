package io.meerkat.receiver.subscriptions;

import io.meerkat.model.value.Json;
import io.meerkat.receiver.arrivals.Arrivals;
import io.meerkat.receiver.arrivals.Arrivals.Posts;
import io.meerkat.receiver.rejections.RejectingInputs;
import io.meerkat.replication.cluster.Replica;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Lets any receiver count an input's posts at all of them, and say whether it is rejecting at one. Each puts its own
 * figures in its heartbeats. Thread-safe.
 */
@Component
final class PostBoard {
    private static final String POSTS = "receiver.posts.";
    private static final String REJECTING = "receiver.rejecting.";
    private static final int MAX_IN_HEARTBEAT = 200;

    private final Arrivals arrivals;
    private final RejectingInputs rejecting;
    private final Replica replica;

    PostBoard(Arrivals arrivals, RejectingInputs rejecting, Replica replica) {
        this.arrivals = arrivals;
        this.rejecting = rejecting;
        this.replica = replica;
        replica.contribute(draft -> {
            arrivals.postedInputs().stream()
                    .limit(MAX_IN_HEARTBEAT)
                    .forEach(input -> draft.facts().put(POSTS + input, Json.write(arrivals.posts(input))));
            rejecting.told().forEach((input, reason) -> {
                draft.facts().put(REJECTING + input, reason);
                draft.problems().add("input '" + input + "': it rejects all that it gets: " + reason);
            });
        });
    }

    Posts posts(String input) {
        return ofPeers(POSTS + input)
                .map(json -> Json.MAPPER.readValue(json, Posts.class))
                .reduce(arrivals.posts(input), Posts::plus);
    }

    /** Why an input rejects all that it gets at some receiver, or null if it does so at none. */
    @Nullable
    String whyRejecting(String input) {
        return Stream.concat(Stream.ofNullable(rejecting.reasonOf(input)), ofPeers(REJECTING + input))
                .findFirst()
                .orElse(null);
    }

    private Stream<String> ofPeers(String fact) {
        return replica.peers().stream().map(peer -> peer.facts().get(fact)).filter(Objects::nonNull);
    }
}
