package io.meerkat.system.deployment;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The five services, each with the main resources that it serves under {@code /api/v1}. */
public enum Service {
    RECEIVER("events", "inputs"),
    DECIDER(
            "rules",
            "tables",
            "derived",
            "alarms",
            "budget",
            "backtests",
            "readings",
            "sources",
            "thresholds",
            "cluster"),
    PRODUCER("actions", "executions", "routes", "alarm-groups"),
    FORWARDER("sinks", "composites", "excursions", "audit"),
    CLUSTERING("models");

    @SuppressWarnings("ImmutableEnumChecker") // List.of gives an immutable list.
    private final List<String> resources;

    Service(String... resources) {
        this.resources = List.of(resources);
    }

    /** Who answers a path such as {@code /rules/door/runs}. As at the front door, the decider gets what no other owns. */
    public static Service owning(String path) {
        String resource = path.substring(1).replaceFirst("[/?].*", "");
        return Stream.of(values())
                .filter(service -> service.resources().contains(resource))
                .findFirst()
                .orElse(DECIDER);
    }

    public List<String> resources() {
        return resources;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
