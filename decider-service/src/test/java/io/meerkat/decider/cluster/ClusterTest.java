package io.meerkat.decider.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.decider.deciding.PeerAgreement;
import io.meerkat.model.value.Json;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClusterTest {
    private static Replica.Sighting seen(
            String service,
            String id,
            String name,
            long age,
            Heartbeat.State state,
            long offset,
            Map<String, String> facts) {
        var reader = new Heartbeat.Reader(Topic.LOG, state, 1, offset, null);
        Map<String, Boolean> leases = service.equals("producer") ? Map.of(service, id.equals("p1")) : Map.of();
        return new Replica.Sighting(
                new Heartbeat(
                        1,
                        id,
                        name,
                        List.of(service),
                        61_500,
                        0,
                        false,
                        Map.of(service + ".log", reader),
                        leases,
                        Map.of(),
                        facts,
                        List.of()),
                age);
    }

    private static Replica.Sighting ready(String service, String id) {
        return seen(service, id, id, 0, Heartbeat.State.FOLLOWING, 100, Map.of());
    }

    private static Replica.Sighting decider(String id, String check, String digest) {
        return seen(
                "decider",
                id,
                id,
                0,
                Heartbeat.State.FOLLOWING,
                100,
                Map.of(
                        PeerAgreement.VERSION,
                        "1",
                        "decider.verdict",
                        Json.write(new PeerAgreement.Verdict(check, digest, 0))));
    }

    private static Cluster with(Replica.Sighting... more) {
        Stream<Replica.Sighting> usual = Stream.of(
                ready("receiver", "r1"),
                decider("d1", "k1", "aa"),
                ready("forwarder", "f1"),
                ready("clustering", "c1"));
        return Cluster.of("farm", Stream.concat(usual, Stream.of(more)).toList(), Optional.empty());
    }

    @Test
    void aWholeSiteShowsItsLeasesDigestsAndLagAndNoProblem() {
        Cluster cluster = with(
                ready("producer", "p1"),
                seen("producer", "p2", "p2", 0, Heartbeat.State.CATCHING_UP, 40, Map.of()),
                decider("d2", "k0", "bb"));

        assertThat(cluster.problems()).isEmpty();
        assertThat(cluster.leases()).isEqualTo(Map.of("producer", "p1"));
        assertThat(cluster.replicas())
                .extracting(member -> member.id() + " " + member.state() + " " + member.lag() + " " + member.digest())
                .containsExactly(
                        "r1 ready 0 null",
                        "d1 ready 0 aa",
                        "d2 ready 0 bb",
                        "p1 ready 0 null",
                        "p2 catching-up 60 null",
                        "f1 ready 0 null",
                        "c1 ready 0 null");
    }

    @Test
    void itNamesWhatIsWrong() {
        Cluster cluster = with(
                seen("producer", "p1", "pi1", 9_000, Heartbeat.State.FOLLOWING, 1, Map.of()),
                ready("producer", "p2"),
                decider("d2", "k1", "bb"));

        assertThat(cluster.problems())
                .containsExactly(
                        "producer: no replica holds the lease",
                        "decider: the replicas' digests differ",
                        "pi1: not heard for 9s");
        assertThat(with().problems()).containsExactly("producer: no replica is ready");
    }

    @Test
    void itNamesTheProcessesThatAnUpgradeHasYetToReach() {
        Cluster cluster = with(
                seen("producer", "p1", "p1", 0, Heartbeat.State.FOLLOWING, 100, Map.of(Heartbeat.GENERATION, "2")));

        assertThat(cluster.problems())
                .allMatch(problem -> problem.contains("has yet to be upgraded"))
                .extracting(problem -> problem.substring(0, 2))
                .containsExactly("c1", "d1", "f1", "r1");
    }

    @Test
    void aProcessThatWasStartedAgainIsNotMissed() {
        Cluster cluster = with(
                seen("producer", "p0", "p1", 9_000, Heartbeat.State.FOLLOWING, 1, Map.of()), ready("producer", "p1"));

        assertThat(cluster.problems()).isEmpty();
        assertThat(cluster.replicas()).extracting(Cluster.Member::id).doesNotContain("p0");
    }

    @Test
    void theFollowerThatServicesShareCountsForEachOfThem() {
        Map<String, Heartbeat.Reader> readers = Map.of(
                "site.definitions", new Heartbeat.Reader(Topic.LOG, Heartbeat.State.FAILING, 1, 40, null),
                "decider.engine", new Heartbeat.Reader(Topic.LOG, Heartbeat.State.FOLLOWING, 1, 100, null));
        var up = new Heartbeat(
                1,
                "up",
                "up",
                List.of("receiver", "decider"),
                0,
                0,
                false,
                readers,
                Map.of(),
                Map.of(),
                Map.of(),
                List.of());

        Cluster cluster = Cluster.of("farm", List.of(new Replica.Sighting(up, 0)), Optional.empty());

        assertThat(cluster.replicas())
                .extracting(member -> member.service() + " " + member.state() + " " + member.lag() + " "
                        + member.readers().stream().map(Cluster.Reader::name).toList())
                .containsExactly(
                        "receiver failing 60 [site.definitions]",
                        "decider failing 60 [decider.engine, site.definitions]");
    }
}
