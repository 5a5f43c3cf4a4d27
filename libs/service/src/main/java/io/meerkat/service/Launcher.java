package io.meerkat.service;

import static java.util.Objects.requireNonNull;

import io.meerkat.bus.Bus;
import io.meerkat.service.replication.ReplicationConfiguration;
import io.meerkat.service.settings.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.FullyQualifiedAnnotationBeanNameGenerator;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.support.PropertiesLoaderUtils;

/**
 * Starts one or more {@link MeerkatService}s in one Spring context. Everything set here is a default, which arguments,
 * the environment and an operator's {@code application.properties} override.
 *
 * <pre>{@code
 * Launcher.service("receiver", 8081, ReceiverService.class).run(args);
 * }</pre>
 */
public final class Launcher {
    private final Map<String, Object> defaults = new HashMap<>();
    private final List<Class<?>> sources = new ArrayList<>(List.of(ServiceConfiguration.class));
    private @Nullable Bus bus;

    private Launcher(String name, int port, Class<?>... services) {
        try {
            PropertiesLoaderUtils.loadProperties(new ClassPathResource("defaults.properties", Launcher.class))
                    .forEach((key, value) -> defaults.put(key.toString(), value));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        defaults.put("spring.application.name", name);
        defaults.put("server.port", port);
        defaults.put("meerkat.data-dir", "./meerkat-data/" + name);
        List<String> names = new ArrayList<>();
        for (Class<?> service : services) {
            if (service.isAnnotationPresent(MeerkatService.class)) {
                String own =
                        service.getSimpleName().replaceFirst("Service$", "").toLowerCase(Locale.ROOT);
                // Each has an OpenAPI document of its own. A group becomes a bean, so it cannot have the bare name.
                String group = "springdoc.group-configs[" + names.size() + "].";
                defaults.put(group + "group", own + "-api");
                defaults.put(group + "packages-to-scan", service.getPackageName());
                names.add(own);
            }
        }
        defaults.put(ReplicationConfiguration.SERVICES, String.join(",", names));
        sources.addAll(List.of(services));
    }

    /** One service that talks to the others through RabbitMQ. */
    public static Launcher service(String name, int port, Class<?> service) {
        return new Launcher(name, port, service);
    }

    /** Services that share one port, one database and the embedded log, and never look for a broker. */
    public static Launcher standalone(Class<?>... services) {
        return new Launcher("standalone", 8080, services).with("meerkat.bus", "embedded");
    }

    /** Sets a property's default. */
    public Launcher with(String property, Object value) {
        defaults.put(property, value);
        return this;
    }

    /** Runs on a bus that the caller owns and closes. */
    public Launcher on(Bus bus) {
        this.bus = bus;
        return this;
    }

    /**
     * Returns once the port is open, which may be before the service is ready. A failure is logged and thrown; if the
     * operator can mend it, a {@link CannotStartException} is among its causes.
     */
    public ConfigurableApplicationContext start(String... args) {
        // Spring Boot would use a second thread to warm up libraries, some of which are never needed.
        System.setProperty("spring.backgroundpreinitializer.ignore", "true");
        var application = new SpringApplication(sources.toArray(Class<?>[]::new));
        application.setDefaultProperties(defaults);
        application.setBeanNameGenerator(FullyQualifiedAnnotationBeanNameGenerator.INSTANCE);
        Bus provided = bus;
        if (provided != null) {
            application.addInitializers(context -> context.getBeanFactory().registerSingleton("bus", provided));
        }
        return application.run(args);
    }

    /** The whole of a {@code main} method: starts, and says where the service listens. */
    public void run(String... args) {
        ConfigurableApplicationContext context = start(args);
        LoggerFactory.getLogger(Launcher.class)
                .info(
                        "Meerkat {} is listening on {} port {}, with its data in {}",
                        context.getEnvironment().getProperty("spring.application.name"),
                        context.getEnvironment().getProperty("server.address"),
                        port(context),
                        context.getBean(Settings.class).dataDir());
    }

    /** The port that a started context listens on. */
    public static int port(ConfigurableApplicationContext context) {
        return requireNonNull(((WebServerApplicationContext) context).getWebServer())
                .getPort();
    }
}
