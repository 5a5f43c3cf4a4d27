package io.meerkat.standalone.server;

import io.meerkat.clustering.ClusteringService;
import io.meerkat.decider.DeciderService;
import io.meerkat.forwarder.ForwarderService;
import io.meerkat.host.CannotStartException;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.producer.ProducerService;
import io.meerkat.receiver.ReceiverService;
import io.meerkat.service.Launcher;
import io.meerkat.service.settings.Settings;
import io.meerkat.standalone.cli.CommandFailedException;
import io.meerkat.standalone.cli.Terminal;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.web.server.PortInUseException;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.NestedExceptionUtils;

/** The five services, running in this process. */
public final class Server implements AutoCloseable {
    /** These would report a failed start three times over, where the command says it once. */
    private static final List<String> START_FAILURE_LOGGERS = List.of(
            "org.springframework.boot.SpringApplication",
            "org.springframework.boot.diagnostics",
            "org.springframework.boot.tomcat.TomcatStarter",
            "org.springframework.boot.web.server.servlet.context");

    private final ConfigurableApplicationContext context;
    private final CountDownLatch stopping = new CountDownLatch(1);

    private Server(ConfigurableApplicationContext context) {
        this.context = context;
        context.addApplicationListener((ApplicationListener<ContextClosedEvent>) closed -> stopping.countDown());
    }

    /** Returns once the definitions are in force and every service has caught up with the log. */
    public static Server start(Map<String, String> properties, List<Definition> definitions, Terminal terminal) {
        var registration = new Registration(definitions, terminal);
        terminal.note("Starting the receiver, decider, producer, forwarder and clustering services.");
        Launcher launcher = Launcher.standalone(
                        StandaloneConfiguration.class,
                        ReceiverService.class,
                        DeciderService.class,
                        ProducerService.class,
                        ForwarderService.class,
                        ClusteringService.class)
                .with(StandaloneConfiguration.REGISTRATION, registration);
        START_FAILURE_LOGGERS.forEach(logger -> launcher.with("logging.level." + logger, "off"));
        Server server;
        try {
            server = new Server(launcher.start(properties.entrySet().stream()
                    .map(property -> "--" + property.getKey() + "=" + property.getValue())
                    .toArray(String[]::new)));
        } catch (RuntimeException e) {
            throw explain(e);
        }
        server.awaitReady();
        return server;
    }

    /** The address at which a client on this machine reaches the server. */
    public URI address() {
        Binder settings = Binder.get(context.getEnvironment());
        InetAddress bound = settings.bind("server.address", InetAddress.class).orElse(null);
        String host = bound == null || bound.isAnyLocalAddress()
                ? "127.0.0.1"
                : bound instanceof Inet6Address ? "[" + bound.getHostAddress() + "]" : bound.getHostAddress();
        return URI.create("http://" + host + ":" + Launcher.port(context));
    }

    public Path dataDir() {
        return context.getBean(Settings.class).dataDir();
    }

    public Optional<String> adminToken() {
        return Optional.ofNullable(context.getEnvironment().getProperty("meerkat.security.admin-token"))
                .filter(token -> !token.isBlank());
    }

    /** Returns when the process is told to stop, or this thread is interrupted. */
    public void awaitStop() {
        while (!stopsWithin(Duration.ofDays(1))) {
            // Serving happens on other threads.
        }
    }

    /** Waits that long, or less if the process is told to stop or this thread is interrupted. */
    public boolean stopsWithin(Duration timeout) {
        try {
            return stopping.await(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            // The interrupt is taken as the request to stop. Left set, it would cut short the saving of state.
            stopping.countDown();
            return true;
        }
    }

    @Override
    public void close() {
        // Spring interrupts a thread that is already closing it, which may be saving state.
        if (!context.isClosed()) {
            context.close();
        }
    }

    static CommandFailedException cannotListen(int port, Throwable cause) {
        return new CommandFailedException(
                "cannot listen on port " + port + ": "
                        + NestedExceptionUtils.getMostSpecificCause(cause).getMessage()
                        + ". Choose another with --port N, or any free one with --port 0",
                cause);
    }

    private void awaitReady() {
        HealthIndicator bus = context.getBean("busHealthIndicator", HealthIndicator.class);
        for (Health health = bus.health();
                health != null && !health.getStatus().equals(Status.UP);
                health = bus.health()) {
            if (stopsWithin(Duration.ofMillis(50)) || health.getStatus().equals(Status.DOWN)) {
                close();
                throw new CommandFailedException("stopped before it was ready: " + health.getDetails());
            }
        }
    }

    private static RuntimeException explain(RuntimeException failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof BadInputException || cause instanceof CommandFailedException) {
                return (RuntimeException) cause;
            } else if (cause instanceof CannotStartException refusal) {
                return new CommandFailedException(refusal.getMessage() + "\n" + refusal.remedy(), refusal);
            } else if (cause instanceof PortInUseException taken) {
                return cannotListen(taken.getPort(), taken);
            } else if (cause instanceof java.net.BindException) {
                return new CommandFailedException("cannot listen on server.address: " + cause.getMessage(), cause);
            } else if (cause instanceof BindException setting) {
                Throwable reason = NestedExceptionUtils.getMostSpecificCause(setting);
                return reason instanceof CannotStartException refusal
                        ? explain(refusal)
                        : new BadInputException(String.valueOf(setting.getName()), String.valueOf(reason.getMessage()));
            }
        }
        return failure;
    }
}
