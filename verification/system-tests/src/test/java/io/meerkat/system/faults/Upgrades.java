package io.meerkat.system.faults;

import static io.meerkat.system.deployment.Service.CLUSTERING;
import static io.meerkat.system.deployment.Service.DECIDER;
import static io.meerkat.system.deployment.Service.FORWARDER;
import static io.meerkat.system.deployment.Service.PRODUCER;
import static io.meerkat.system.deployment.Service.RECEIVER;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.Release;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A site on the previous release's jars is moved to this one's, under load. Every stop is clean, so no call may repeat. */
final class Upgrades {
    /** The changelog's. */
    private static final List<Service> ORDER = List.of(FORWARDER, PRODUCER, DECIDER, CLUSTERING, RECEIVER);

    private static final String STOPPED = "which only a later release of Meerkat can read";

    /** Long enough for a pump to be on still when a producer has stopped. */
    private static final int PUMP_SECONDS = 8;

    private final Trial trial;
    private final Deployment deployment;
    private final List<Instance> old;
    private final Pump pump;
    private final ColdStore store;

    private Upgrades(Trial trial, int replicas) {
        this.trial = trial;
        this.deployment = trial.deployment.from(Release.previous());
        trial.needs(Stream.of(Service.values()).collect(toMap(service -> service, service -> replicas)));
        this.old = new ArrayList<>(deployment.running());
        assertThat(trial.site.get("/audit").status()).as("a route that is new").isEqualTo(404);
        this.pump = new Pump(trial, PUMP_SECONDS);
        this.store = new ColdStore(trial);
        deployment.from(Release.THIS).prepare();
        trial.load();
        trial.startTiming();
    }

    static void replicaByReplica(Trial trial) {
        new Upgrades(trial, 2).inOrder();
    }

    static void serviceByService(Trial trial) {
        new Upgrades(trial, 1).inOrder();
    }

    static void oneProcess(Trial trial) {
        var site = new Upgrades(trial, 1);
        site.replace(trial.deployment.running());
        site.finish();
    }

    /** As {@code kubectl apply} alone would do it: one replica of every service, and then the other. */
    static void allAtOnce(Trial trial) {
        var site = new Upgrades(trial, 2);
        site.replace(ORDER.stream().map(service -> site.oldOf(service).get(0)).toList());
        site.awaitThatTheOldHaveStopped();
        site.replace(List.copyOf(site.old));
        site.finish();
    }

    static void receiversFirst(Trial trial) {
        var site = new Upgrades(trial, 1);
        site.pump.start();
        site.replace(site.oldOf(RECEIVER));
        site.awaitThatTheOldHaveStopped();
        trial.awaitEvents(2);
        site.stopAndStart(List.copyOf(site.old));
        site.finish();
    }

    /** The site stays in use between the steps, and no process that it still needs may stop reading. */
    private void inOrder() {
        for (Service service : ORDER) {
            List<List<Instance>> steps = service == DECIDER
                    ? List.of(oldOf(service))
                    : oldOf(service).stream().map(List::of).toList();
            for (List<Instance> step : steps) {
                if (deployment.all(RECEIVER).stream().allMatch(old::contains)) {
                    store.keepOperatorsBusy();
                    trial.awaitFlow();
                    old.forEach(
                            each -> assertThat(each.output()).as(each.name()).doesNotContain(STOPPED));
                }
                replace(step);
            }
        }
        finish();
    }

    /** One that holds the lease comes first, so that it passes to an old replica and then to a new one. */
    private List<Instance> oldOf(Service service) {
        List<Instance> holder =
                service == PRODUCER || service == FORWARDER ? List.of(trial.acting(service)) : List.of();
        return deployment.all(service).stream()
                .filter(old::contains)
                .sorted(Comparator.comparing(instance -> !holder.contains(instance)))
                .toList();
    }

    /** With a timer running, and with a pump on if a producer is among them. */
    private void replace(List<Instance> instances) {
        boolean producer = deployment.all(PRODUCER).stream().anyMatch(instances::contains);
        store.openADoor();
        if (producer) {
            pump.awaitIdle();
            pump.start();
            pump.assertStillOn();
        }
        if (instances.size() > 1 && instances.equals(deployment.all(DECIDER))) {
            trial.withDowntime(() -> stopAndStart(instances));
        } else {
            stopAndStart(instances);
        }
    }

    private void stopAndStart(List<Instance> instances) {
        Instance.terminate(instances);
        deployment.start(instances);
        old.removeAll(instances);
    }

    /** Shows that the order was wrong enough to matter. */
    private void awaitThatTheOldHaveStopped() {
        old.forEach(each -> trial.await()
                .alias(each + " stops reading")
                .until(() -> each.output().contains(STOPPED)));
    }

    private void finish() {
        assertThat(old).isEmpty();
        trial.awaitEvents(2);
        trial.awaitFlow();
        pump.awaitIdle();
        trial.finish();
        pump.assertNoCallWasRepeated();
        store.assertNothingWasLostOrRepeated();
        trial.await()
                .untilAsserted(
                        () -> assertThat(Site.json(trial.site.get("/cluster").text())
                                        .required("problems")
                                        .valueStream()
                                        .map(problem -> problem.asString()))
                                .as("the cluster's problems")
                                .allMatch(store::isExpected));
    }
}
