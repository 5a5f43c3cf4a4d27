package io.meerkat.decider.cluster;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.meerkat.decider.deciding.PeerAgreement;
import io.meerkat.model.Durations;
import io.meerkat.model.value.Choices;
import io.meerkat.model.value.Node;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A site as one decider sees it.
 *
 * @param site the value of {@code meerkat.site}
 * @param problems all that is wrong, in words, each beginning with where
 * @param replicas by service and then by name
 * @param leases by service, the id of the replica that acts for it
 */
record Cluster(String site, List<String> problems, List<Member> replicas, Map<String, String> leases) {
    private static final List<String> SERVICES = List.of("receiver", "decider", "producer", "forwarder", "clustering");
    private static final String READY = "ready";
    private static final String GONE = "gone";

    /**
     * One service in one process.
     *
     * @param service which of the five
     * @param id the id of its process
     * @param name the value of {@code meerkat.name}, by default its host and port
     * @param state {@code gone} if it is no longer heard
     * @param uptime how long ago it started, such as {@code 2h5m}
     * @param clock what its own clock shows
     * @param lag the lag of its slowest reader
     * @param version a decider's engine and time-zone data
     * @param check where the deciders last compared their state. One on its own makes no checks.
     * @param digest a decider's state at that check
     * @param leases the leases that it holds
     * @param readers its followers of the streams
     * @param problems what is wrong with its process
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    @JsonTypeName("Replica")
    record Member(
            @Choices({"receiver", "decider", "producer", "forwarder", "clustering"})
            String service,

            String id,
            String name,

            @Choices({READY, "catching-up", "syncing", "failing", "stopped", GONE})
            String state,

            String uptime,
            Instant clock,
            long lag,
            @Nullable String version,
            @Nullable String check,
            @Nullable String digest,
            List<String> leases,
            List<Reader> readers,
            List<String> problems) {}

    /**
     * One follower of a stream.
     *
     * @param name it begins with the service's name, or with {@code site} if the services of one process share it
     * @param stream what it reads
     * @param state {@code following} when all is well
     * @param epoch goes up when the stream loses its tail or is made again
     * @param offset how far it has read
     * @param lag how many offsets it is behind the furthest reader of that stream
     */
    @JsonTypeName("StreamReader")
    record Reader(
            String name,
            @Choices({"log", "signals", "composites"}) String stream,

            @Choices({"following", "syncing", "catching-up", "failing", "stopped"})
            String state,

            long epoch,
            long offset,
            long lag) {}

    static Cluster of(String site, List<Replica.Sighting> sightings, Optional<String> outage) {
        List<Heartbeat> live = sightings.stream()
                .filter(Replica.Sighting::isLive)
                .map(Replica.Sighting::heartbeat)
                .toList();
        // A process that stopped in good order, or has been started again, is not missed.
        List<Replica.Sighting> shown = sightings.stream()
                .filter(seen -> seen.isLive() || !(seen.heartbeat().leaving() || isReplaced(seen, sightings)))
                .sorted(Comparator.comparing(
                                (Replica.Sighting seen) -> seen.heartbeat().name())
                        .thenComparing(seen -> seen.heartbeat().replica()))
                .toList();
        List<Member> members = SERVICES.stream()
                .flatMap(service -> shown.stream()
                        .filter(seen -> seen.heartbeat().serves(service))
                        .map(seen -> member(service, seen, live)))
                .toList();
        Map<String, String> leases = new TreeMap<>();
        members.forEach(member -> member.leases().forEach(lease -> leases.put(lease, member.id())));
        List<String> problems = outage.map(reason -> List.of("broker: " + reason + "; no other replica can be heard"))
                .orElseGet(() -> problems(shown, members, live));
        return new Cluster(site, problems, members, leases);
    }

    private static boolean isReplaced(Replica.Sighting gone, List<Replica.Sighting> all) {
        return all.stream()
                .anyMatch(other -> other.age() < gone.age()
                        && other.heartbeat().name().equals(gone.heartbeat().name()));
    }

    private static Member member(String service, Replica.Sighting seen, List<Heartbeat> live) {
        Heartbeat process = seen.heartbeat();
        Map<String, Heartbeat.Reader> own = process.readersOf(service);
        List<Reader> readers = own.entrySet().stream()
                .map(entry -> reader(entry.getKey(), entry.getValue(), live))
                .toList();
        String state = own.values().stream()
                .map(Heartbeat.Reader::state)
                .filter(each -> each != Heartbeat.State.FOLLOWING)
                .max(Comparator.naturalOrder())
                .map(Node::spelling)
                .orElse(READY);
        boolean decides = service.equals("decider");
        Optional<PeerAgreement.Verdict> verdict =
                PeerAgreement.Verdict.of(process).filter(unused -> decides);
        return new Member(
                service,
                process.replica(),
                process.name(),
                seen.isLive() ? state : GONE,
                wholeSeconds(process.uptime()),
                Instant.ofEpochMilli(process.wall() + seen.age()),
                readers.stream().mapToLong(Reader::lag).max().orElse(0),
                decides ? process.facts().get(PeerAgreement.VERSION) : null,
                verdict.map(PeerAgreement.Verdict::check).orElse(null),
                verdict.map(PeerAgreement.Verdict::digest).orElse(null),
                seen.isLive() && process.leases().getOrDefault(service, false) ? List.of(service) : List.of(),
                readers,
                process.problems());
    }

    private static Reader reader(String name, Heartbeat.Reader reader, List<Heartbeat> live) {

        return new Reader(
                name,
                Node.spelling(reader.topic()),
                Node.spelling(reader.state()),
                reader.epoch(),
                reader.offset(),
                reader.lagAmong(live));
    }

    private static List<String> problems(List<Replica.Sighting> shown, List<Member> members, List<Heartbeat> live) {
        List<String> problems = new ArrayList<>();
        for (String service : SERVICES) {
            if (members.stream()
                    .noneMatch(member ->
                            member.service().equals(service) && member.state().equals(READY))) {
                problems.add(service + ": no replica is ready");
            } else if (live.stream().anyMatch(process -> process.leases().containsKey(service))
                    && members.stream().noneMatch(member -> member.leases().contains(service))) {
                problems.add(service + ": no replica holds the lease");
            }
        }
        List<Member> deciders = members.stream()
                .filter(member -> member.version() != null && member.state().equals(READY))
                .toList();
        if (deciders.stream().map(Member::version).distinct().count() > 1) {
            problems.add(
                    "decider: the replicas differ in engine or time-zone data, and producers follow the earliest version");
        }
        if (deciders.stream().anyMatch(one -> deciders.stream().anyMatch(other -> disagree(one, other)))) {
            problems.add("decider: the replicas' digests differ");
        }
        int newest = live.stream().mapToInt(Heartbeat::generation).max().orElse(0);
        live.stream()
                .filter(process -> process.generation() < newest)
                .map(
                        process -> process.name()
                                + ": it has yet to be upgraded, and alarms about actions, sinks, models and disks wait for that")
                .sorted()
                .forEach(problems::add);
        for (Replica.Sighting seen : shown) {
            List<String> own =
                    seen.isLive() ? seen.heartbeat().problems() : List.of("not heard for " + wholeSeconds(seen.age()));
            own.forEach(problem -> problems.add(seen.heartbeat().name() + ": " + problem));
        }
        return problems;
    }

    private static boolean disagree(Member one, Member other) {
        return Objects.equals(one.version(), other.version())
                && Objects.equals(one.check(), other.check())
                && !Objects.equals(one.digest(), other.digest());
    }

    private static String wholeSeconds(long millis) {
        return Durations.format(millis / 1000 * 1000);
    }
}
