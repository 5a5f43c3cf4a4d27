package io.meerkat.producer.acting;

import static java.util.Objects.requireNonNull;

import io.meerkat.model.definition.Kind;
import io.meerkat.model.execution.Status;
import io.meerkat.model.value.Node;
import io.meerkat.support.definitions.Definitions;
import io.meerkat.support.metrics.NamedCounters;
import io.meerkat.support.metrics.Names;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** How the executions ended that this replica concluded. Thread-safe. */
final class OutcomeMeters {
    private final Map<Status, NamedCounters> byStatus = new EnumMap<>(Status.class);

    OutcomeMeters(Definitions definitions, MeterRegistry meters) {
        for (Status status : List.of(Status.SUCCEEDED, Status.FAILED, Status.EXPIRED, Status.UNKNOWN)) {
            byStatus.put(
                    status,
                    new NamedCounters(
                            meters,
                            "meerkat.action.executions",
                            "Executions that this replica brought to an end",
                            "action",
                            "status",
                            Node.spelling(status)));
        }
        Names.follow(definitions, Kind.ACTION, names -> byStatus.values().forEach(counters -> counters.follow(names)));
    }

    void count(String action, Status outcome) {
        requireNonNull(byStatus.get(outcome)).add(action, 1);
    }
}
