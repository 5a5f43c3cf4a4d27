package io.meerkat.system.faults;

import static io.meerkat.system.deployment.Service.DECIDER;
import static io.meerkat.system.deployment.Service.FORWARDER;
import static io.meerkat.system.deployment.Service.PRODUCER;
import static io.meerkat.system.deployment.Service.RECEIVER;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.Replicas;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;
import tools.jackson.databind.JsonNode;

/** One run of a scenario: a rule of three steps with an action and a sink, all named after it, and sensors to feed it. */
public final class Trial {
    /** Set by the build, which checks the results under a lighter load and has no use for the pauses. */
    static final boolean BRIEF = Boolean.getBoolean("meerkat.faults.brief");

    private static final int USUAL_RATE = Integer.getInteger("meerkat.faults.rate", BRIEF ? 50 : 150);

    /** Unless it is brief, longer than any pause that is promised. */
    private static final int LONGEST_BACKLOG_SECONDS = BRIEF ? 2 : 30;

    /** One second's calls. */
    private static final int FLOW = USUAL_RATE / 3;

    final Site site;
    final Deployment deployment;
    final String name;
    private final Calls actions;
    private final Calls deliveries;
    private Sensors sensors;
    private int rate;
    private volatile boolean awaitingEvents;
    private Long faultAt;
    private Outcome.Downtime downtime = Outcome.Downtime.NONE;
    private int actingProducersLost;
    private boolean sinkMayRepeat;
    private Outcome outcome;

    private Trial(String name, Site site) {
        this.name = name;
        this.site = site;
        this.deployment = site.deployment();
        this.actions = new Calls(site.target(), "/actions/" + name);
        this.deliveries = new Calls(site.target(), "/sinks/" + name);
    }

    /** Adds a row to the table, and throws if the scenario fails. Unless it is brief, so it does for a pause over its promise. */
    public static void run(Scenario scenario, Site site, Table table) {
        var trial = new Trial(scenario.name(), site);
        try {
            scenario.script().accept(trial);
            assertThat(trial.outcome).as("the scenario has called finish").isNotNull();
            if (!BRIEF) {
                scenario.promise().ifPresent(trial.outcome::checkPause);
            }
            table.add(scenario, trial.outcome, null);
        } catch (RuntimeException | AssertionError e) {
            table.add(scenario, trial.outcome, e);
            throw e;
        } finally {
            if (trial.sensors != null) {
                trial.sensors.close();
            }
        }
    }

    /** Returns once exactly that many of each are ready, and the rule is registered. */
    void needs(int receivers, int deciders, int producers, int forwarders) {
        needs(Map.of(RECEIVER, receivers, DECIDER, deciders, PRODUCER, producers, FORWARDER, forwarders));
    }

    void needs(Map<Service, Integer> counts) {
        deployment.scale(counts);
        deployment.awaitReady(deployment.running());
        site.create("/actions/" + name, "{%s}".formatted(actions.yaml()));
        site.create("/sinks/" + name, "{rules: [%s], %s}".formatted(name, deliveries.yaml()));
        site.create("/rules/" + name, """
                pattern: [{name: first, type: %1$s}, {name: second, type: %1$s}, {name: third, type: %1$s}]
                actions: [%1$s]
                """.formatted(name));
        site.settle();
    }

    void load() {
        load(Sensors.Routing.IN_TURN, USUAL_RATE);
    }

    void load(Sensors.Routing routing) {
        load(routing, USUAL_RATE);
    }

    /** Returns once the load comes out at the other end. */
    void load(Sensors.Routing routing, int eventsASecond) {
        rate = eventsASecond;
        sensors = new Sensors(name, deployment.all(RECEIVER), routing, eventsASecond, this::isTooFarAhead);
        awaitFlow();
    }

    /** On a machine that cannot keep up, the load would otherwise pile up faster than any wait could end. */
    private boolean isTooFarAhead(int accepted) {
        int done = Math.min(actions.count(), deliveries.count()) * Match.STEPS.size();
        return !awaitingEvents && accepted - done > LONGEST_BACKLOG_SECONDS * rate;
    }

    /** For a scenario on RabbitMQ. */
    Replicas replicas() {
        return (Replicas) deployment;
    }

    Sensors sensors() {
        return sensors;
    }

    ConditionFactory await() {
        return deployment.await();
    }

    /** Returns once as many more events have been accepted as are due in that time. */
    void awaitEvents(int seconds) {
        int wanted = sensors.accepted().size() + seconds * rate;
        awaitingEvents = true;
        await().alias("events are accepted").until(() -> sensors.accepted().size() >= wanted);
        awaitingEvents = false;
    }

    /** Returns once the action and the sink have had more calls than all the events accepted so far could cause. */
    void awaitFlow() {
        awaitCalls(sensors.accepted().size() / Match.STEPS.size() + FLOW);
    }

    /** The producer or forwarder that makes the calls, once the cluster's list agrees that it holds the lease. */
    Instance acting(Service service) {
        Calls calls = service == PRODUCER ? actions : deliveries;
        return deployment.named(await().alias("the caller holds the lease")
                .until(
                        calls::lastCaller,
                        caller -> members()
                                .anyMatch(member ->
                                        member.required("name").asString().equals(caller)
                                                && !member.required("leases").isEmpty())));
    }

    /** The replicas in the cluster's list. */
    Stream<JsonNode> members() {
        return Site.json(site.get("/cluster").expect(200).text())
                .required("replicas")
                .valueStream();
    }

    /** The last offset of the log that a decider has read. */
    long decidedOffset() {
        return members()
                .flatMap(member -> member.required("readers").valueStream())
                .filter(reader -> reader.required("name").asString().equals("decider.engine"))
                .mapToLong(reader -> reader.required("offset").asLong())
                .max()
                .orElseThrow();
    }

    /** Pauses count from the first call of this. */
    void startTiming() {
        faultAt = faultAt != null ? faultAt : System.nanoTime();
    }

    /** Runs a step in which a service has no replica, so that no promise holds. */
    void withDowntime(Runnable step) {
        long from = System.nanoTime();
        step.run();
        downtime = new Outcome.Downtime(from, System.nanoTime());
    }

    void kill(Instance... victims) {
        kill(List.of(victims));
    }

    void kill(List<Instance> victims) {
        lose(victims);
        Instance.kill(victims);
    }

    void freeze(List<Instance> victims) {
        lose(victims);
        victims.forEach(Instance::freeze);
    }

    private void lose(List<Instance> victims) {
        startTiming();
        List<String> names = victims.stream().map(Instance::name).toList();
        actingProducersLost += names.contains(actions.lastCaller()) ? 1 : 0;
        sinkMayRepeat |= names.contains(deliveries.lastCaller());
    }

    /** Forwarders tell each other their progress through the broker, so harm to it may repeat deliveries. */
    void harmBroker(Runnable harm) {
        startTiming();
        sinkMayRepeat = true;
        harm.run();
    }

    /** Ends the load, waits for all its effects and checks them. */
    Outcome finish() {
        sensors.finish();
        var expected = sensors.expected();
        ConditionTimeoutException unsettled = null;
        try {
            awaitCalls(expected.size());
            site.settle();
            await().until(() -> histories().stream().distinct().count() == 1);
        } catch (ConditionTimeoutException e) {
            // The counts say more about what went wrong.
            unsettled = e;
        }
        outcome = new Outcome(
                sensors.accepted(),
                sensors.rate(),
                expected,
                histories(),
                actions.byMatch(),
                deliveries.byMatch(),
                faultAt,
                downtime);
        outcome.check(actingProducersLost, sinkMayRepeat);
        if (unsettled != null) {
            throw unsettled;
        }
        return outcome;
    }

    /** A long backlog is waited for as long as it shrinks. */
    private void awaitCalls(int wanted) {
        while (Math.min(actions.count(), deliveries.count()) < wanted) {
            Calls behind = actions.count() < deliveries.count() ? actions : deliveries;
            int before = behind.count();
            await().untilAsserted(() -> assertThat(behind.count())
                    .as("calls of the %s, of %d", behind.equals(actions) ? "action" : "sink", wanted)
                    .isGreaterThanOrEqualTo(Math.min(before + 1, wanted)));
        }
    }

    private List<List<Match>> histories() {
        return deployment.all(FORWARDER).stream()
                .map(forwarder -> forwarder.list("/composites?rule=" + name).stream()
                        .map(Match::of)
                        .toList())
                .toList();
    }
}
