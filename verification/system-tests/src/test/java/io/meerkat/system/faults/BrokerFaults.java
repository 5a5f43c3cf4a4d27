package io.meerkat.system.faults;

import static io.meerkat.system.deployment.Service.CLUSTERING;
import static io.meerkat.system.deployment.Service.DECIDER;
import static io.meerkat.system.deployment.Service.RECEIVER;
import static io.meerkat.system.deployment.Site.each;
import static io.meerkat.system.deployment.Site.event;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.testing.PrivateBroker;
import io.meerkat.bus.testing.PrivateNode;
import io.meerkat.system.Road;
import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A broker that stops, dies, or forgets what it has confirmed. */
final class BrokerFaults {
    static final String LOG = "meerkat.log";

    private BrokerFaults() {}

    static void restarted(Trial trial) {
        trial.replicas().scale(CLUSTERING, 1);
        trial.needs(2, 2, 2, 2);
        Site site = trial.site;
        var road = new Road(site, trial.name + "-road");
        site.createCall("/actions/cool");
        site.create("/rules/boiler-hot", "{type: boiler, when: celsius > 90, actions: [cool]}");
        site.post(event("boiler", "before", Map.of("celsius", 95)));
        site.settle();
        trial.load();

        withoutBroker(trial, () -> {
            trial.deployment.running().forEach(instance -> assertThatHealthShowsTheOutage(trial, instance));
            site.post(event("boiler", "meanwhile", Map.of("celsius", 96)));
            Instance receiver = trial.deployment.first(Service.RECEIVER);
            trial.deployment.await().untilAsserted(() -> {
                assertThat(receiver.counter("meerkat_bus_up")).isZero();
                assertThat(receiver.counter("meerkat_receiver_spool_backlog_bytes"))
                        .isPositive();
            });
            site.request("PUT", "/rules/boiler-cold", "{type: boiler, when: celsius < 5}")
                    .expect(503);
            assertThat(each("key", site.list("/alarms?rule=boiler-hot"))).containsExactly("before");
            assertThat(each("key", site.composites("boiler-hot"))).containsExactly("before");
        });
        site.post(event("boiler", "after", Map.of("celsius", 97)));
        road.learns("after");

        trial.finish();
        assertThat(each("key", site.composites("boiler-hot"))).containsExactly("before", "meanwhile", "after");
        assertThat(site.calls("/actions/cool"))
                .map(call -> call.field("key"))
                .containsExactlyInAnyOrder("before", "meanwhile", "after");
        site.get("/rules/boiler-cold").expect(404);
    }

    /** A receiver stays ready, since it spools. */
    private static void assertThatHealthShowsTheOutage(Trial trial, Instance instance) {
        boolean spools = trial.deployment.all(RECEIVER).contains(instance);
        trial.await().untilAsserted(() -> {
            assertThat(instance.get("/actuator/health").text()).contains("outage", "RabbitMQ");
            instance.get("/actuator/health/readiness").expect(spools ? 200 : 503);
        });
        instance.get("/actuator/health/liveness").expect(200);
    }

    static void stoppedUnderAPump(Trial trial) {
        trial.needs(2, 2, 2, 2);
        var pump = new Pump(trial);
        trial.load();

        Instance starter = pump.start();
        withoutBroker(trial, () -> {
            pump.assertStillOn();
            assertThat(pump.awaitOff()).isEqualTo(starter);
        });

        trial.finish();
        pump.assertRanOnce();
    }

    /** The sensors go on meanwhile. */
    private static void withoutBroker(Trial trial, Runnable meanwhile) {
        trial.harmBroker(trial.replicas().broker()::stop);
        try {
            meanwhile.run();
            trial.awaitEvents(1);
        } finally {
            trial.replicas().broker().restart();
        }
        trial.deployment.awaitReady(trial.deployment.running());
        trial.awaitFlow();
    }

    /** The node that leads the log, of three. It never comes back. */
    static void nodeLost(Trial trial, Consumer<PrivateNode> harm) {
        trial.needs(3, 2, 2, 2);
        PrivateBroker broker = broker(trial);
        assertThat(broker.replicasOf(LOG)).hasSize(3);
        PrivateNode leader = broker.leaderOf(LOG);
        trial.load();

        trial.harmBroker(() -> harm.accept(leader));
        trial.awaitEvents(5);
        trial.awaitFlow();

        trial.finish();
        assertThat(broker.leaderOf(LOG)).isNotEqualTo(leader);
    }

    static void everythingKilled(Trial trial) {
        trial.replicas().scale(CLUSTERING, 1);
        trial.needs(2, 2, 2, 2);
        var pump = new Pump(trial);
        trial.load();

        pump.start();
        List<Instance> everything = killEverything(trial);
        pump.assertStillOn();
        restart(trial, everything);

        pump.awaitOff();
        trial.finish();
        pump.assertRanOnce();
    }

    /**
     * Every stream loses its last seconds. The deciders have acted on the first half of those, and must not again. They
     * never saw the second half, which only the receivers' spools still hold. Events of a lost tail may be decided in
     * another order, so each sensor keeps to one receiver here.
     */
    static void powerCut(Trial trial) {
        trial.needs(2, 2, 2, 2);
        trial.load(Sensors.Routing.FIXED);
        Instant lostSince = Instant.now();
        trial.awaitEvents(2);
        trial.awaitFlow();
        long decided = trial.decidedOffset();
        trial.freeze(trial.deployment.all(DECIDER));
        trial.awaitEvents(2);

        List<Instance> everything = killEverything(trial);
        PrivateNode node = broker(trial).nodes().get(0);
        assertThat(node.cutTail(LOG, lostSince)).as("the first offset lost").isLessThan(decided);
        node.cutTail("meerkat.signals", lostSince);
        node.cutTail("meerkat.composites", lostSince);
        restart(trial, everything);

        trial.finish();
        for (Instance decider : trial.deployment.all(DECIDER)) {
            assertThat(decider.counter(StorageFaults.GAPS) + decider.counter(StorageFaults.SYNCS))
                    .as("%s noticed the cut", decider)
                    .isPositive();
        }
    }

    private static List<Instance> killEverything(Trial trial) {
        List<Instance> everything = trial.deployment.running();
        trial.kill(everything);
        trial.harmBroker(broker(trial)::kill);
        return everything;
    }

    private static void restart(Trial trial, List<Instance> everything) {
        broker(trial).restart();
        trial.replicas().start(everything);
        trial.awaitFlow();
    }

    private static PrivateBroker broker(Trial trial) {
        return (PrivateBroker) trial.replicas().broker();
    }
}
