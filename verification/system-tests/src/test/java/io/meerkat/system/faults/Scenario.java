package io.meerkat.system.faults;

import io.meerkat.bus.testing.PrivateBroker;
import io.meerkat.bus.testing.PrivateNode;
import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.OneProcess;
import io.meerkat.system.deployment.Replicas;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A fault, and what must hold in spite of it.
 *
 * @param quick whether every build runs it
 * @param promise the longest pause that is promised; there is none for the time that everything is down
 */
public record Scenario(String name, boolean quick, Ground ground, Optional<Duration> promise, Consumer<Trial> script) {
    /** For "no pause": about the least that a busy machine lets one tell from none. */
    private static final Optional<Duration> NO_PAUSE = Optional.of(Duration.ofSeconds(1));

    private static final Optional<Duration> KILL = Optional.of(Duration.ofSeconds(5));
    private static final Optional<Duration> FREEZE = Optional.of(Duration.ofSeconds(30));
    private static final Optional<Duration> OUTAGE = Optional.empty();

    /** In an order that starts few processes. */
    public static final List<Scenario> ALL = List.of(
            quick("three-steps", NO_PAUSE, ProcessFaults::threeSteps),
            quick("paper", NO_PAUSE, ProcessFaults::paper),
            slow("corrupt-snapshot", Ground.SHARED, NO_PAUSE, StorageFaults::corruptSnapshot),
            slow("diverged-decider", Ground.SHARED, NO_PAUSE, StorageFaults::divergedDecider),
            slow("full-disk", Ground.SHARED, NO_PAUSE, StorageFaults::fullDisk),
            quick("node-frozen", FREEZE, ProcessFaults::nodeFrozen),
            quick("broker-restarted", OUTAGE, BrokerFaults::restarted),
            slow("pump-without-broker", Ground.SHARED, OUTAGE, BrokerFaults::stoppedUnderAPump),
            quick("producer-killed", KILL, ProcessFaults::producerKilled),
            quick("clock-from-1970", NO_PAUSE, ClockFault::bootIn1970),
            slow("everything-killed", Ground.SHARED, OUTAGE, BrokerFaults::everythingKilled),
            slow("power-cut", Ground.SHARED, OUTAGE, BrokerFaults::powerCut),
            slow("three-day-run", Ground.SHORT_RETENTION, NO_PAUSE, StorageFaults::threeDayRun),
            slow(
                    "broker-node-killed",
                    Ground.THREE_NODES,
                    KILL,
                    trial -> BrokerFaults.nodeLost(trial, PrivateNode::kill)),
            slow(
                    "broker-node-frozen",
                    Ground.THREE_NODES,
                    FREEZE,
                    trial -> BrokerFaults.nodeLost(trial, PrivateNode::freeze)),
            slow("upgrade-replicas", Ground.OWN, KILL, Upgrades::replicaByReplica),
            slow("upgrade-services", Ground.OWN, OUTAGE, Upgrades::serviceByService),
            slow("upgrade-up", Ground.ONE_PROCESS, OUTAGE, Upgrades::oneProcess),
            slow("upgrade-all-at-once", Ground.OWN, OUTAGE, Upgrades::allAtOnce),
            slow("upgrade-receivers-first", Ground.OWN, OUTAGE, Upgrades::receiversFirst));

    /** What a scenario runs on. All but the first serve one scenario only. */
    enum Ground {
        SHARED,
        SHORT_RETENTION,
        THREE_NODES,
        OWN,
        ONE_PROCESS;

        Deployment deploy(String name) {
            return switch (this) {
                case SHARED, OWN -> new Replicas(name, PrivateBroker::single);
                case SHORT_RETENTION -> new Replicas(name, PrivateBroker::single, "--meerkat.retention=256KB");
                case THREE_NODES -> new Replicas(name, PrivateBroker::cluster);
                case ONE_PROCESS -> new OneProcess(name, "--meerkat.name=up");
            };
        }
    }

    private static Scenario quick(String name, Optional<Duration> promise, Consumer<Trial> script) {
        return new Scenario(name, true, Ground.SHARED, promise, script);
    }

    private static Scenario slow(String name, Ground ground, Optional<Duration> promise, Consumer<Trial> script) {
        return new Scenario(name, false, ground, promise, script);
    }

    @Override
    public String toString() {
        return name;
    }
}
