package io.meerkat.system.deployment;

import static io.meerkat.system.deployment.Service.CLUSTERING;
import static io.meerkat.system.deployment.Service.DECIDER;
import static io.meerkat.system.deployment.Service.FORWARDER;
import static io.meerkat.system.deployment.Service.PRODUCER;
import static io.meerkat.system.deployment.Service.RECEIVER;

import io.meerkat.bus.testing.TestBroker;
import java.nio.file.Path;
import java.util.List;

/** The five jars, each a process with its own data folder, and a real RabbitMQ. */
public final class FiveProcesses extends Deployment {
    private TestBroker broker;

    public FiveProcesses() {
        super("rabbitmq");
    }

    public TestBroker broker() {
        return broker;
    }

    @Override
    void launchAll(boolean firstTime) {
        if (firstTime) {
            launchBackwards();
        } else {
            launchEach(Service.values());
        }
    }

    /** Every reader comes before its writer, and the first two come before the broker. */
    private void launchBackwards() {
        broker = TestBroker.start();
        broker.stop();
        launchEach(FORWARDER, PRODUCER);
        awaitListening(FORWARDER, PRODUCER);
        launchEach(CLUSTERING, DECIDER);
        broker.restart();
        awaitReady(FORWARDER, PRODUCER, CLUSTERING, DECIDER);
        launchEach(RECEIVER);
    }

    private void launchEach(Service... services) {
        for (Service service : services) {
            String module = service + "-service";
            launch(
                    service.toString(),
                    PROJECT.resolve(module).resolve("target").resolve(module + ".jar"),
                    List.of(
                            "--server.port=0",
                            "--meerkat.data-dir=" + dataDir(service),
                            "--spring.rabbitmq.addresses=" + broker.address(),
                            "--spring.rabbitmq.username=" + broker.username(),
                            "--spring.rabbitmq.password=" + broker.password()),
                    service);
        }
    }

    @Override
    public Path dataDir(Service service) {
        return folder.resolve(service + "-data");
    }

    @Override
    public void close() {
        super.close();
        if (broker != null) {
            broker.close();
        }
    }
}
