package io.meerkat.model.definition;

import io.meerkat.model.event.FieldPath;
import io.meerkat.model.event.KeyFields;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Scope;
import io.meerkat.model.value.Node;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How thresholds are learned for each key and context.
 *
 * @param refitEvery null for never
 * @param refitOnShift null for never
 */
public record ModelDefinition(
        String name,
        Map<String, @Nullable Object> document,
        String type,
        KeyFields per,
        List<FieldPath> features,
        @Nullable Expr filter,
        ZoneId zone,
        List<Context> contexts,
        Duration history,
        Duration every,
        double refitBelow,
        @Nullable Duration refitEvery,
        @Nullable Double refitOnShift,
        int minSamples,
        double acceptAbove,
        Map<String, Double> separation,
        Map<String, Bounds> bounds,
        Map<String, Double> fallback)
        implements Definition {
    /** A learner makes room for several times {@code minSamples} for each key, so it must have a limit. */
    private static final int MOST_MIN_SAMPLES = 100_000;

    /** A period that has thresholds of its own. */
    public record Context(String name, Period period) {}

    /** Limits on one feature's threshold, absolute or as multiples of the samples' median. */
    public record Bounds(
            @Nullable Double min,
            @Nullable Double max,
            @Nullable Double minOfMedian,
            @Nullable Double maxOfMedian) {}

    @Override
    public Kind kind() {
        return Kind.MODEL;
    }

    /** The names under which thresholds are reported and read. */
    public List<String> featureNames() {
        return namesOf(features);
    }

    /** The name of the first context that holds this time, or null if none does. */
    public @Nullable String contextAt(long time) {
        if (contexts.get(0).period().equals(Period.ALWAYS)) {
            return contexts.get(0).name();
        }
        LocalDateTime local = LocalDateTime.ofInstant(Instant.ofEpochMilli(time), zone);
        for (Context context : contexts) {
            if (context.period().contains(local)) {
                return context.name();
            }
        }
        return null;
    }

    /** Whether thresholds learned under this definition still describe the same quantities under {@code next}. */
    public boolean measuresSameAs(ModelDefinition next) {
        return type.equals(next.type) && per.equals(next.per) && features.equals(next.features);
    }

    static ModelDefinition read(String name, Node root) {
        Documents.allow(
                root,
                "type",
                "per",
                "features",
                "filter",
                "zone",
                "contexts",
                "history",
                "every",
                "refitBelow",
                "refitEvery",
                "refitOnShift",
                "minSamples",
                "acceptAbove",
                "separation",
                "bounds",
                "fallback");
        List<FieldPath> features = Documents.fields(root.get("features"));
        if (features.isEmpty()) {
            throw root.get("features").error("name at least one field to learn from");
        }
        List<String> names = namesOf(features);
        if (names.stream().distinct().count() < names.size()) {
            throw root.get("features").error("name each field once");
        }
        return new ModelDefinition(
                name,
                root.object(),
                root.get("type").nonBlankText(),
                Documents.per(root.get("per")),
                features,
                root.get("filter").ifPresent(node -> Documents.condition(node, Scope.eventOnly("a model's filter"))),
                root.get("zone").<ZoneId>orElse(ZoneOffset.UTC, Node::zone),
                contexts(root.get("contexts")),
                root.get("history").orElse(Duration.ofDays(30), Node::positiveDuration),
                root.get("every").orElse(Duration.ofMinutes(15), Node::positiveDuration),
                root.get("refitBelow").orElse(0.5, node -> node.number(0, 1)),
                unlessNever(root.get("refitEvery"), Duration.ofDays(1), Node::positiveDuration),
                unlessNever(root.get("refitOnShift"), 0.1, node -> node.number(0, 100)),
                root.get("minSamples").orElse(50, node -> node.integer(2, MOST_MIN_SAMPLES)),
                root.get("acceptAbove").orElse(0.5, node -> node.number(0, 1)),
                perFeature(root.get("separation"), names, node -> node.number(0, 1)),
                perFeature(root.get("bounds"), names, ModelDefinition::bounds),
                perFeature(root.get("fallback"), names, Node::number));
    }

    private static List<String> namesOf(List<FieldPath> features) {
        return features.stream().map(path -> path.text().replace("`", "")).toList();
    }

    private static List<Context> contexts(Node list) {
        List<Context> contexts = new ArrayList<>();
        for (Node node : list.items()) {
            String name =
                    Documents.name(node.allowing("name", "days", "from", "to").get("name"));
            if (contexts.stream().anyMatch(context -> context.name().equals(name))) {
                throw node.get("name").error("another context is called '" + name + "'");
            }
            contexts.add(new Context(name, Period.read(node)));
        }
        return contexts.isEmpty() ? List.of(new Context("all", Period.ALWAYS)) : List.copyOf(contexts);
    }

    private static Bounds bounds(Node node) {
        node.allowing("min", "max", "minOfMedian", "maxOfMedian");
        for (String suffix : List.of("", "OfMedian")) {
            Node min = node.get("min" + suffix);
            Node max = node.get("max" + suffix);
            if (min.isPresent() && max.isPresent() && min.number() > max.number()) {
                throw max.error("must be at least min" + suffix);
            }
        }
        return new Bounds(
                node.get("min").ifPresent(Node::number),
                node.get("max").ifPresent(Node::number),
                node.get("minOfMedian").ifPresent(Node::number),
                node.get("maxOfMedian").ifPresent(Node::number));
    }

    private static <T> Map<String, T> perFeature(Node node, List<String> features, Function<Node, T> reader) {
        return (node.isPresent() ? node.allowing(features) : node).entries(reader);
    }

    private static <T> @Nullable T unlessNever(Node node, T fallback, Function<Node, T> reader) {
        return "never".equals(node.value()) ? null : node.orElse(fallback, reader);
    }
}
