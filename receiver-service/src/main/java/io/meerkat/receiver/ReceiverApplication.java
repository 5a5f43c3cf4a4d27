package io.meerkat.receiver;

import io.meerkat.service.Launcher;
import java.util.Map;

/** Runs the receiver in a process of its own. */
public final class ReceiverApplication {
    /** Unlike the other services, a receiver is of use without the broker, so the bus has no say in its readiness. */
    static final Map<String, String> DEFAULTS =
            Map.of("management.endpoint.health.group.readiness.include", "readinessState,receiver");

    private ReceiverApplication() {}

    public static void main(String[] args) {
        Launcher launcher = Launcher.service("receiver", 8081, ReceiverService.class);
        DEFAULTS.forEach(launcher::with);
        launcher.run(args);
    }
}
