package io.meerkat.replication.cluster;

import io.meerkat.bus.Bus;
import io.meerkat.host.Host;
import io.meerkat.host.Worker;
import io.meerkat.messages.Wire;
import io.meerkat.model.value.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/**
 * This process as one of a site's many. It sends a heartbeat twice a second and keeps the last of every other. Nothing
 * that it knows is certain, so it only ever decides when to try something; the streams decide what counts. Thread-safe.
 */
public final class Replica {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final String EVERYONE = "everyone";
    private static final long BEAT_MILLIS = 500;
    private static final long ABSENT_MILLIS = 2_000;
    private static final long SETTLE_MILLIS = 1_200;
    private static final long REMEMBER_MILLIS = Duration.ofMinutes(10).toMillis();

    /** The last heartbeat of another process, and how many milliseconds ago it came. */
    public record Sighting(Heartbeat heartbeat, long age) {
        public boolean isLive() {
            return age < ABSENT_MILLIS && !heartbeat.leaving();
        }
    }

    private record Heard(Heartbeat heartbeat, long at) {}

    private final Host host;
    private final Bus bus;
    private final String id;
    private final String name;
    private final List<String> services;
    private final boolean alone;
    private final Function<byte[], Optional<Heartbeat>> reader;
    private final Worker heartbeats;
    private final List<Consumer<Heartbeat.Draft>> contributors = new CopyOnWriteArrayList<>();
    private final Map<String, Heard> heard = new TreeMap<>();
    private volatile Bus.@Nullable Subscription listening;
    private long echoedAt = -ABSENT_MILLIS;
    private long echoingSince;
    private long newerHeardAt = -REMEMBER_MILLIS;

    /** With {@code alone}, no other process can reach the bus, so nobody is ever waited for. */
    public Replica(Host host, Bus bus, String name, List<String> services, boolean alone) {
        this(host, bus, name, services, alone, Heartbeat::read);
    }

    /** Replicas that share a JVM can share the reading of each heartbeat too. */
    public Replica(
            Host host,
            Bus bus,
            String name,
            List<String> services,
            boolean alone,
            Function<byte[], Optional<Heartbeat>> reader) {
        this.reader = reader;
        this.host = host;
        this.bus = bus;
        this.id = host.newId();
        this.name = name;
        this.services = List.copyOf(services);
        this.alone = alone;
        this.heartbeats = host.worker("heartbeat", this::beat);
    }

    /** Unique to this run of this process. */
    public String id() {
        return id;
    }

    /** How an operator knows the process. */
    public String name() {
        return name;
    }

    public Host host() {
        return host;
    }

    /** Whether the bus is this process's own. Such a bus also flushes what it confirms. */
    public boolean isAlone() {
        return alone;
    }

    /** Adds to every heartbeat. The contributor must never wait, not even for a lock that a slow task may hold. */
    public void contribute(Consumer<Heartbeat.Draft> contributor) {
        contributors.add(contributor);
    }

    /** Has something that may be wrong named in health and in the cluster's list. It must never wait either. */
    public void watch(Supplier<Optional<String>> problem) {
        contribute(draft -> problem.get().ifPresent(draft.problems()::add));
    }

    /** What this process would say now. */
    public Heartbeat self() {
        return describe(false);
    }

    /** The other processes that are alive, in order of id. */
    public synchronized List<Heartbeat> peers() {
        long now = host.elapsed();
        List<Heartbeat> live = new ArrayList<>(heard.size());
        for (Heard last : heard.values()) {
            if (new Sighting(last.heartbeat(), now - last.at()).isLive()) {
                live.add(last.heartbeat());
            }
        }
        return live;
    }

    /** The other processes that were heard in the last ten minutes. */
    public synchronized List<Sighting> sightings() {
        long now = host.elapsed();
        return heard.values().stream()
                .map(last -> new Sighting(last.heartbeat(), now - last.at()))
                .toList();
    }

    /**
     * Whether this process has been hearing its own heartbeats for long enough to have heard anyone's. Until then, a
     * peer's silence says nothing about the peer.
     */
    public synchronized boolean isSettled() {
        long now = host.elapsed();
        return alone || (now - echoedAt < ABSENT_MILLIS - BEAT_MILLIS && now - echoingSince >= SETTLE_MILLIS);
    }

    /** Whether another replica, or an earlier run of this one, can be taken for dead or frozen. */
    public synchronized boolean isGone(String replica) {
        Heard last = heard.get(replica);
        return !replica.equals(id)
                && isSettled()
                && (last == null || !new Sighting(last.heartbeat(), host.elapsed() - last.at()).isLive());
    }

    /** Sends the next heartbeat now, for news that should not wait. */
    public void announce() {
        heartbeats.wake();
    }

    public void start() {
        if (!alone) {
            listening = bus.listen(EVERYONE, this::hear);
            heartbeats.start();
        }
    }

    /** Says goodbye, so that the others take over at once. */
    public void stop() {
        Bus.Subscription running = listening;
        if (running != null) {
            heartbeats.close();
            running.close();
            bus.tell(EVERYONE, Json.MAPPER.writeValueAsBytes(describe(true)));
        }
    }

    private long beat() {
        bus.tell(EVERYONE, Json.MAPPER.writeValueAsBytes(self()));
        synchronized (this) {
            heard.values().removeIf(last -> host.elapsed() - last.at() > REMEMBER_MILLIS);
        }
        return BEAT_MILLIS;
    }

    private Heartbeat describe(boolean leaving) {
        var draft = new Heartbeat.Draft();
        draft.facts().put(Heartbeat.GENERATION, Integer.toString(Wire.GENERATION));
        contributors.forEach(contributor -> contributor.accept(draft));
        if (hasHeardLaterRelease()) {
            draft.problems().add("a replica sends heartbeats that only a later release of Meerkat can read");
        }
        return new Heartbeat(
                Heartbeat.FORMAT,
                id,
                name,
                services,
                host.elapsed(),
                host.wall(),
                leaving,
                draft.readers(),
                draft.leases(),
                draft.receipts(),
                draft.facts(),
                draft.problems());
    }

    private synchronized boolean hasHeardLaterRelease() {
        return host.elapsed() - newerHeardAt < ABSENT_MILLIS;
    }

    private void hear(byte[] note) {
        try {
            reader.apply(note).ifPresentOrElse(this::hear, this::hearLaterRelease);
        } catch (JacksonException e) {
            LOG.debug("A heartbeat cannot be read", e);
        }
    }

    private synchronized void hearLaterRelease() {
        newerHeardAt = host.elapsed();
    }

    private synchronized void hear(Heartbeat heartbeat) {
        long now = host.elapsed();
        if (!id.equals(heartbeat.replica())) {
            heard.put(heartbeat.replica(), new Heard(heartbeat, now));
            return;
        }
        // Timed from its sending, so that one which lay in a buffer during a freeze proves nothing.
        if (now - echoedAt >= ABSENT_MILLIS - BEAT_MILLIS) {
            echoingSince = now;
        }
        echoedAt = heartbeat.uptime();
    }
}
