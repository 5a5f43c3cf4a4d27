package io.meerkat.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.util.Map;

/** An action that switches a pump on, waits, and finally switches it off. */
final class Pump {
    private static final int MOST_RUNS = 5;

    private final Trial trial;
    private final String name;
    private final Calls on;
    private final Calls off;
    private int runs;

    Pump(Trial trial) {
        this(trial, 5);
    }

    Pump(Trial trial, int seconds) {
        this.trial = trial;
        this.name = trial.name + "-pump";
        this.on = new Calls(trial.site.target(), "/" + name + "/on");
        this.off = new Calls(trial.site.target(), "/" + name + "/off");
        trial.site.create(
                "/actions/" + name,
                "{steps: [{%s}, {wait: %ds}], finally: [{%s}]}".formatted(on.yaml(), seconds, off.yaml()));
        trial.site.create("/rules/" + name, "{pattern: [{name: dry, type: %1$s}], actions: [%1$s]}".formatted(name));
    }

    /**
     * Returns the producer that has switched it on, once every producer has that on record. On a slow machine the pump
     * may be off again by then, and is started anew.
     */
    Instance start() {
        int last = runs + MOST_RUNS;
        do {
            String shelf = "shelf-" + ++runs;
            trial.site.post(Site.event(name, shelf, Map.of()));
            for (Instance producer : trial.deployment.all(Service.PRODUCER)) {
                trial.await()
                        .untilAsserted(() -> assertThat(producer.list("/executions?rule=" + name + "&key=" + shelf))
                                .flatMap(execution -> execution.findValuesAsString("result"))
                                .contains("succeeded"));
            }
        } while (off.count() == runs && runs < last);
        return trial.deployment.named(on.lastCaller());
    }

    /** Shows that a fault came in the middle. */
    void assertStillOn() {
        assertThat(on.count()).as("times that the pump was switched on").isEqualTo(runs);
        assertThat(off.count()).as("times that it was off before the fault").isEqualTo(runs - 1);
    }

    void awaitIdle() {
        trial.await().alias("the pump is switched off").until(() -> off.count() >= runs);
    }

    /** Returns the producer that did it. */
    Instance awaitOff() {
        awaitIdle();
        return trial.deployment.named(off.lastCaller());
    }

    void assertNoCallWasRepeated() {
        assertRanOnce();
        assertThat(off.all()).as("calls to switch the pump off").hasSize(runs);
    }

    /** Switching off may repeat, under one key. */
    void assertRanOnce() {
        assertThat(on.all()).as("calls to switch the pump on").hasSize(runs);
        assertThat(off.count()).as("keys of the calls to switch it off").isEqualTo(runs);
        assertThat(trial.site.list("/executions?rule=" + name)).hasSize(runs);
    }
}
