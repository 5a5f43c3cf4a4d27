package io.meerkat.standalone.watch;

import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.model.value.Values;
import io.meerkat.standalone.cli.BaselineRows;
import io.meerkat.standalone.cli.CompositeRow;
import io.meerkat.standalone.cli.Numbers;
import io.meerkat.standalone.cli.OutputFormat;
import io.meerkat.standalone.cli.ResultTable;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The lists that {@code get} shows as tables, each with the filters that it takes. */
enum Listing {
    SOURCES("--limit"),
    UNLISTED("--limit"),
    READINGS("--source", "--type", "--since", "--until", "--limit", "--all"),
    ALARMS("--rule", "--key", "--limit"),
    ALARM_GROUPS("--route", "--key", "--limit"),
    MUTES("--limit"),
    COMPOSITES("--rule", "--key", "--since", "--until", "--limit", "--all"),
    EXECUTIONS(
            "--rule", "--route", "--alarm", "--key", "--action", "--status", "--since", "--until", "--limit", "--all"),
    EXCURSIONS("--rule", "--key", "--since", "--until", "--limit", "--all"),
    AUDIT("--author", "--operation", "--target", "--since", "--until", "--limit", "--all"),
    THRESHOLDS("--key", "--limit"),
    BASELINES("--key", "--limit"),
    CLUSTER;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<String> filters;

    Listing(String... filters) {
        this.filters = Set.of(filters);
    }

    boolean takes(String filter) {
        return filters.contains(filter);
    }

    /** Whether the list only ever grows, so that people usually want its newest part. */
    boolean isHistory() {
        return takes("--all");
    }

    String[] headings(OutputFormat format) {
        return switch (this) {
            case SOURCES -> new String[] {"source", "type", "time", "data"};
            case READINGS -> new String[] {"time", "source", "type", "data"};
            case UNLISTED -> new String[] {"source", "types"};
            case ALARMS -> new String[] {"raised", "rule", "key", "severity", "state", "id", "message"};
            case ALARM_GROUPS -> new String[] {"route", "key", "active", "unanswered", "waiting", "told", "next"};
            case MUTES -> new String[] {"until", "rule", "key", "field", "value", "by", "reason"};
            case COMPOSITES -> CompositeRow.headings(format);
            case EXECUTIONS -> new String[] {"time", "action", "rule", "key", "status", "attempts", "reason"};
            case EXCURSIONS -> new String[] {"start", "end", "rule", "key", "peak", "acknowledgedBy", "message"};
            case AUDIT -> new String[] {"time", "author", "operation", "target", "confirmed", "details"};
            case THRESHOLDS ->
                new String[] {"model", "key", "context", "feature", "threshold", "origin", "fit", "samples", "time"};
            case BASELINES -> BaselineRows.headings();
            case CLUSTER -> new String[] {"service", "name", "state", "uptime", "lag", "leases", "digest"};
        };
    }

    void add(Node item, OutputFormat format, ResultTable table) {
        switch (this) {
            case SOURCES, UNLISTED, READINGS, AUDIT, MUTES, CLUSTER ->
                table.add(Stream.of(headings(format))
                        .map(property -> cell(item, property))
                        .toArray(String[]::new));
            case ALARMS ->
                table.add(
                        cell(item, "raisedAt"),
                        cell(item, "rule"),
                        cell(item, "key"),
                        cell(item, "severity"),
                        stateOf(item),
                        cell(item, "id"),
                        cell(item, "message"));
            case EXCURSIONS ->
                table.add(
                        cell(item, "start"),
                        cell(item, "end"),
                        cell(item, "rule"),
                        cell(item, "key"),
                        cell(item, "peak"),
                        item.get("acknowledgements").items().stream()
                                .findFirst()
                                .map(first -> cell(first, "by"))
                                .orElse(null),
                        cell(item, "message"));
            case ALARM_GROUPS ->
                table.add(Stream.of("route", "key", "active", "unanswered", "waiting", "told", "nextMessageAt")
                        .map(property -> cell(item, property))
                        .toArray(String[]::new));
            case COMPOSITES -> table.add(CompositeRow.of(item).cells(format));
            case EXECUTIONS ->
                table.add(
                        cell(item, "causedAt"),
                        cell(item, "action"),
                        cell(item, "rule"),
                        cell(item, "key"),
                        cell(item, "status"),
                        String.valueOf(item.get("attempts").items().size()),
                        cell(item, "reason"));
            case BASELINES -> BaselineRows.add(item, format, table);
            case THRESHOLDS -> addThresholds(item, format, table);
        }
    }

    private static String stateOf(Node alarm) {
        if (alarm.get("muted").flag()) {
            return "muted";
        }
        return alarm.get("inhibitedBy").isPresent()
                ? "inhibited"
                : alarm.get("acknowledged").flag() ? "acknowledged" : "active";
    }

    /** A row for each feature, with the threshold that rules use, whatever the latest fit proposed. */
    private static void addThresholds(Node fit, OutputFormat format, ResultTable table) {
        Map<String, Double> inForce = fit.get("inForce").entries(Node::number);
        Map<String, Double> used = new LinkedHashMap<>(inForce);
        fit.get("fallback").entries(Node::number).forEach(used::putIfAbsent);
        Set<String> features = new LinkedHashSet<>(used.keySet());
        features.addAll(fit.get("thresholds").object().keySet());
        for (String feature : features.isEmpty() ? Set.of("") : features) {
            Double value = used.get(feature);
            table.add(
                    cell(fit, "model"),
                    cell(fit, "key"),
                    cell(fit, "context"),
                    feature.isEmpty() ? null : feature,
                    value == null ? null : format == OutputFormat.CSV ? Values.format(value) : Numbers.brief(value),
                    value == null ? null : inForce.containsKey(feature) ? cell(fit, "origin") : "fallback",
                    cell(fit, "status"),
                    cell(fit, "samples"),
                    cell(fit, "time"));
        }
    }

    private static @Nullable String cell(Node item, String property) {
        Node value = item.get(property);
        if (value.value() instanceof List<?> list) {
            return list.isEmpty() ? null : String.join(" ", value.items(Node::text));
        }
        return value.isObject() ? Json.write(value.value()) : value.ifPresent(Node::text);
    }
}
