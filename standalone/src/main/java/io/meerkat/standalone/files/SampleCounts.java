package io.meerkat.standalone.files;

import io.meerkat.engine.rule.ValueText;
import io.meerkat.formats.text.Errors;
import io.meerkat.learning.Fit;
import io.meerkat.model.Durations;
import io.meerkat.model.Suggestions;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Lowering;
import io.meerkat.model.value.Values;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Counts which rows give a model a sample, so that the user can be told why the others do not. */
final class SampleCounts {
    private static final int MOST_NAMES = 200;

    private final ModelDefinition model;
    private final List<Need> needs = new ArrayList<>();
    private final Set<String> types = new LinkedHashSet<>();
    private final Set<String> fields = new LinkedHashSet<>();

    /** The times of the samples, by key and context. */
    private final Map<String, Map<String, LongSummaryStatistics>> times = new HashMap<>();

    /** What a row must meet. It counts against the first need that it does not. */
    private static final class Need {
        final Predicate<Event> isMet;
        final String lack;
        final Supplier<String> advice;
        long unmet;

        Need(Predicate<Event> isMet, String lack, Supplier<String> advice) {
            this.isMet = isMet;
            this.lack = lack;
            this.advice = advice;
        }
    }

    SampleCounts(ModelDefinition model) {
        this.model = model;
        needs.add(new Need(
                event -> event.type().equals(model.type()),
                "not of type '" + model.type() + "'",
                () -> among("types", model.type(), types)));
        for (FieldPath part : model.per().paths()) {
            needs.add(new Need(
                    event -> Values.toText(part.read(event)) != null,
                    "without the key field '" + part.text() + "'",
                    () -> among("fields", part.head(), fields)));
        }
        for (FieldPath feature : model.features()) {
            needs.add(new Need(
                    event -> !Double.isNaN(Values.toNumber(feature.read(event))),
                    "without a number in '" + feature.text() + "'",
                    () -> among("fields", feature.head(), fields)));
        }
        Expr filter = model.filter();
        if (filter != null) {
            needs.add(new Need(
                    Lowering.predicate(filter),
                    "for which the filter is not true",
                    () -> ". The fields are " + Errors.list(fields)));
        }
        needs.add(new Need(
                event -> model.periodAt(event.time()) != null,
                "outside every context",
                () -> ". Contexts are in the time of "
                        + model.zone().normalized().getId().replaceFirst("^Z$", "UTC")));
    }

    void count(Event event) {
        if (types.size() < MOST_NAMES) {
            types.add(event.type());
        }
        if (times.isEmpty() && fields.size() < MOST_NAMES && event.type().equals(model.type())) {
            fields.addAll(event.data().names());
        }
        for (Need need : needs) {
            if (!need.isMet.test(event)) {
                need.unmet++;
                return;
            }
        }
        times.computeIfAbsent(model.per().keyOf(event), key -> new HashMap<>())
                .computeIfAbsent(model.periodAt(event.time()), context -> new LongSummaryStatistics())
                .accept(event.time());
    }

    /** Empty if there is a sample. The advice is for the need that stopped the last rows. */
    Optional<String> whyNoSample() {
        return needs.stream()
                .filter(need -> times.isEmpty() && need.unmet > 0)
                .reduce((earlier, later) -> later)
                .map(last -> "no row gave the model '" + model.name() + "' a sample: " + leftOut() + last.advice.get());
    }

    /** As in {@code 3 rows without a number in 'speed', 12 rows outside every context}; empty if none was. */
    String leftOut() {
        return String.join(
                ", ",
                needs.stream()
                        .filter(need -> need.unmet > 0)
                        .map(need -> ValueText.count(need.unmet, "row") + " " + need.lack)
                        .toList());
    }

    /** Why the fits hold fewer samples than the rows gave, if they do. */
    List<String> losses(List<Fit> fits) {
        long tooOld = 0;
        long thinned = 0;
        long longestSpan = 0;
        for (Fit fit : fits) {
            if (ModelDefinition.Context.valueIn(fit.context()) != null) {
                continue; // Its period's own fit has the same rows.
            }
            Map<String, LongSummaryStatistics> contexts = times.getOrDefault(fit.key(), Map.of());
            LongSummaryStatistics own = contexts.getOrDefault(fit.context(), new LongSummaryStatistics());
            long span = contexts.values().stream()
                            .mapToLong(LongSummaryStatistics::getMax)
                            .max()
                            .orElse(0)
                    - own.getMin();
            if (span >= model.history().toMillis()) {
                tooOld += own.getCount() - fit.samples();
                longestSpan = Math.max(longestSpan, span);
            } else {
                thinned += own.getCount() - fit.samples();
            }
        }
        List<String> losses = new ArrayList<>();
        if (tooOld > 0) {
            losses.add("its history, " + Durations.format(model.history().toMillis())
                    + " back from each key's newest sample, leaves out older rows, so the fits lack "
                    + ValueText.count(tooOld, "sample") + ". history: "
                    + (Duration.ofMillis(longestSpan).toDays() + 1)
                    + "d would cover them all");
        }
        if (thinned > 0) {
            losses.add("there are more samples than a fit holds, so an even share was used, leaving out " + thinned);
        }
        return losses;
    }

    private static String among(String what, String name, Collection<String> seen) {
        return ". The " + what + " are " + Errors.list(seen)
                + (seen.contains(name) ? "" : Suggestions.hint(name, seen));
    }
}
