package io.meerkat.system.faults;

import static io.meerkat.system.deployment.Service.DECIDER;
import static io.meerkat.system.deployment.Service.FORWARDER;
import static io.meerkat.system.deployment.Service.PRODUCER;
import static io.meerkat.system.deployment.Service.RECEIVER;
import static io.meerkat.system.deployment.Site.each;
import static io.meerkat.system.deployment.Site.event;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.Site;
import java.util.List;
import java.util.Map;

/** Services that are killed or frozen. */
final class ProcessFaults {
    private ProcessFaults() {}

    /** No fault: the load on which replicas that tell each other of their runs afterwards lose most matches. */
    static void threeSteps(Trial trial) {
        trial.needs(3, 3, 1, 1);
        trial.load(Sensors.Routing.IN_TURN, 1000);
        trial.startTiming();
        trial.awaitEvents(Trial.BRIEF ? 2 : 20);
        var matches = trial.finish().expected().values();

        // A post that timed out goes to another receiver out of turn.
        assertThat(matches.stream()
                        .filter(steps -> steps.stream()
                                        .map(Sensors.Accepted::receiver)
                                        .distinct()
                                        .count()
                                == 3)
                        .count())
                .as("matches whose steps went to three receivers")
                .isGreaterThan(matches.size() / 2);
    }

    static void paper(Trial trial) {
        trial.needs(3, 3, 1, 1);
        trial.load();
        for (int killed = 0; killed < 2; killed++) {
            Instance receiver = trial.deployment.first(RECEIVER);
            assertThat(trial.sensors().accepted())
                    .anyMatch(event -> event.receiver().equals(receiver));
            int failures = trial.sensors().failuresAt(receiver).size();
            trial.kill(receiver, trial.deployment.first(DECIDER));
            trial.await().until(() -> trial.sensors().failuresAt(receiver).size() > failures);
            trial.awaitEvents(2);
            trial.awaitFlow();
        }
        trial.finish();
    }

    /** The acting forwarder goes with it. */
    static void producerKilled(Trial trial) {
        trial.needs(1, 1, 2, 2);
        var pump = new Pump(trial);
        var freezers = new WarmFreezers(trial);
        freezers.losePower();
        var valves = new SharedMain(trial);
        trial.load();
        List<Instance> acting = List.of(trial.acting(PRODUCER), trial.acting(FORWARDER));
        valves.openFirst(acting.get(0));

        assertThat(pump.start()).isEqualTo(acting.get(0));
        trial.kill(acting);
        pump.assertStillOn();

        awaitTakeover(trial, pump, acting);
        freezers.assertEscalatesAt(trial.acting(PRODUCER));
        valves.assertLockAndLimitHoldAt(trial.acting(PRODUCER));
        trial.finish();
        pump.assertRanOnce();
        freezers.assertEachWasToldOnce();
    }

    /** One of each service, with both leases, a half-done action and a running timer. It thaws when they are done. */
    static void nodeFrozen(Trial trial) {
        trial.needs(2, 2, 2, 2);
        Site site = trial.site;
        String door = trial.name + "-door";
        site.createCall("/actions/" + door);
        site.create("/rules/" + door, "{type: %1$s, when: open == true, for: 6s, actions: [%1$s]}".formatted(door));
        var pump = new Pump(trial);
        trial.load();
        List<Instance> node = List.of(
                trial.acting(PRODUCER),
                trial.acting(FORWARDER),
                trial.deployment.first(DECIDER),
                trial.deployment.first(RECEIVER));

        assertThat(pump.start()).isEqualTo(node.get(0));
        site.post(event(door, "front", Map.of("open", true)));
        trial.freeze(node);
        try {
            pump.assertStillOn();
            assertThat(site.calls("/actions/" + door))
                    .as("the timer had run out")
                    .isEmpty();
            awaitTakeover(trial, pump, node);
            site.await(1, () -> site.calls("/actions/" + door));
        } finally {
            node.forEach(Instance::thaw);
        }
        trial.deployment.awaitReady(node);
        trial.awaitFlow();

        trial.finish();
        pump.assertRanOnce();
        assertThat(each("state", site.composites(door))).containsExactly("raised");
        assertThat(site.calls("/actions/" + door)).hasSize(1);
    }

    private static void awaitTakeover(Trial trial, Pump pump, List<Instance> lost) {
        assertThat(pump.awaitOff()).isNotIn(lost);
        trial.awaitFlow();
        assertThat(List.of(trial.acting(PRODUCER), trial.acting(FORWARDER))).doesNotContainAnyElementsOf(lost);
    }
}
