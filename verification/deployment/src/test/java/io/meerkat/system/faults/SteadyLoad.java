package io.meerkat.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.service.testing.Response;
import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.util.List;

/** The fault scenarios' simulated sensors and their checks, for a site that is reached only through its front door. */
public final class SteadyLoad implements AutoCloseable {
    /** Each is a post of its own, which all fourteen pods must handle on one machine, beside one that is starting. */
    private static final int EVENTS_A_SECOND = 20;

    private final Site site;
    private final String name;
    private final Instance door;
    private final Calls actions;
    private final Calls deliveries;
    private final Sensors sensors;
    private final long startedAt = System.nanoTime();

    public SteadyLoad(Site site, String name) {
        this.site = site;
        this.name = name;
        door = site.deployment().first(Service.RECEIVER);
        actions = new Calls(site.target(), "/actions/" + name);
        deliveries = new Calls(site.target(), "/sinks/" + name);
        site.create("/actions/" + name, actions.yaml());
        site.create("/sinks/" + name, "{rules: [%s], %s}".formatted(name, deliveries.yaml()));
        site.create("/rules/" + name, """
                pattern: [{name: first, type: %1$s}, {name: second, type: %1$s}, {name: third, type: %1$s}]
                actions: [%1$s]
                """.formatted(name));
        site.settle();
        sensors = new Sensors(name, List.of(door), Sensors.Routing.IN_TURN, EVENTS_A_SECOND, this::isTooFarAhead);
    }

    /** On a slow machine the sensors hold back, rather than build a backlog that the test would have to wait out. */
    private boolean isTooFarAhead(int accepted) {
        return accepted / Match.STEPS.size() - Math.min(actions.count(), deliveries.count()) > 10 * EVENTS_A_SECOND;
    }

    /** Returns once the action and the sink have had more calls than the events accepted so far could cause. */
    public void awaitFlow() {
        awaitCalls(sensors.accepted().size() / Match.STEPS.size() + 1);
    }

    private void awaitCalls(int wanted) {
        site.deployment()
                .await()
                .untilAsserted(() -> assertThat(List.of(actions.count(), deliveries.count()))
                        .as("actions and deliveries")
                        .allMatch(count -> count >= wanted));
    }

    /** The status of every post that was answered with other than 202, and so sent again. */
    public List<Integer> refusals() {
        return sensors.failuresAt(door).stream()
                .flatMap(failure -> failure.response().stream())
                .map(Response::status)
                .toList();
    }

    /** Ends the load, and checks that every match came out once as a composite event, an action and a delivery. */
    public String finish(boolean sinkMayRepeat) {
        sensors.finish();
        var expected = sensors.expected();
        awaitCalls(expected.size());
        site.settle();
        List<Match> history = site.composites(name).stream().map(Match::of).toList();
        var outcome = new Outcome(
                sensors.accepted(),
                sensors.rate(),
                expected,
                List.of(history),
                actions.byMatch(),
                deliveries.byMatch(),
                startedAt,
                Outcome.Downtime.NONE);
        outcome.check(0, sinkMayRepeat);
        return "%d events at %.0f a second, %d matches, %d repeated deliveries, the longest pause %d ms"
                .formatted(
                        outcome.accepted().size(),
                        outcome.rate(),
                        expected.size(),
                        Outcome.repeats(outcome.deliveries()),
                        outcome.pause().toMillis());
    }

    @Override
    public void close() {
        sensors.close();
    }
}
