package io.meerkat.system.deployment;

import static io.meerkat.system.deployment.Service.CLUSTERING;
import static io.meerkat.system.deployment.Service.DECIDER;
import static io.meerkat.system.deployment.Service.FORWARDER;
import static io.meerkat.system.deployment.Service.PRODUCER;
import static io.meerkat.system.deployment.Service.RECEIVER;

import io.meerkat.bus.testing.TestBroker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Any number of each of the five services, each a process with its own data folder, and a real RabbitMQ. */
public final class Replicas extends Deployment {
    private final Supplier<? extends TestBroker> brokers;
    private final List<String> settings;
    private TestBroker broker;

    /** The settings go to every process. */
    public Replicas(String name, Supplier<? extends TestBroker> brokers, String... settings) {
        super(name);
        this.brokers = brokers;
        this.settings = List.of(settings);
    }

    /** Started when it is first asked for. */
    public TestBroker broker() {
        if (broker == null) {
            broker = brokers.get();
        }
        return broker;
    }

    @Override
    void launchAll(boolean firstTime) {
        if (firstTime) {
            launchBackwards();
        } else {
            Stream.of(Service.values()).forEach(service -> scale(service, 1));
        }
    }

    /** Every reader comes before its writer, and the first two come before the broker. */
    private void launchBackwards() {
        broker().stop();
        launchPackaged(FORWARDER, PRODUCER);
        awaitListening(running());
        launchPackaged(CLUSTERING, DECIDER);
        broker.restart();
        awaitReady(running());
        launchPackaged(RECEIVER);
    }

    private void launchPackaged(Service... services) {
        for (Service service : services) {
            launch(add(service), List.of("-jar", packaged(release.jar(service)).toString()), Map.of());
        }
    }

    @Override
    public void scale(Map<Service, Integer> counts) {
        counts.forEach(this::scale);
    }

    /** Kills or launches processes until that many run, and does not wait for them. The last to be killed returns first. */
    public void scale(Service service, int count) {
        List<Instance> running = all(service);
        Instance.kill(running.subList(Math.min(count, running.size()), running.size()));
        while (all(service).size() < count) {
            launch(instances.stream()
                    .filter(instance -> instance.serves(service) && !instance.isRunning())
                    .max(Comparator.comparingLong(Instance::killedAt))
                    .orElseGet(() -> add(service)));
        }
    }

    /** One that has never run, and has no data. */
    public Instance add(Service service) {
        long number =
                1 + instances.stream().filter(each -> each.serves(service)).count();
        String name = service + "-" + number;
        var instance = new Instance(name, folder.resolve(name), service);
        instances.add(instance);
        return instance;
    }

    /** Returns once they are ready. */
    public void start(List<Instance> stopped, Map<String, String> environment) {
        stopped.forEach(instance -> launch(instance, programOf(instance), environment));
        awaitReady(stopped);
    }

    @Override
    void launch(Instance instance) {
        launch(instance, programOf(instance), Map.of());
    }

    private List<String> programOf(Instance instance) {
        Service service =
                Stream.of(Service.values()).filter(instance::serves).findFirst().orElseThrow();
        return programOf(release.jar(service));
    }

    private void launch(Instance instance, List<String> program, Map<String, String> environment) {
        List<String> arguments = new ArrayList<>(List.of(
                "--server.port=0",
                "--meerkat.name=" + instance.name(),
                "--meerkat.data-dir=" + instance.dataDir(),
                "--spring.rabbitmq.addresses=" + broker().address(),
                "--spring.rabbitmq.username=" + broker.username(),
                "--spring.rabbitmq.password=" + broker.password()));
        arguments.addAll(settings);
        launch(instance, program, arguments, environment);
    }

    @Override
    public void close() {
        super.close();
        if (broker != null) {
            broker.close();
        }
    }
}
