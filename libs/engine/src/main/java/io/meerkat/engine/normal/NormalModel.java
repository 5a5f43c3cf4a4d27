package io.meerkat.engine.normal;

import io.meerkat.engine.budget.BudgetMeter;
import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.model.definition.ModelChange;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.SiteCalendar;
import io.meerkat.model.event.Assessment;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.FieldReader;
import io.meerkat.model.expression.Lowering;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One model of normal, with a baseline for each key and context. */
public final class NormalModel {
    private static final int ENTRY_BYTES = 112;

    private record Place(String key, String context) {}

    private final ModelDefinition definition;
    private final ModelTerms terms;
    private final BudgetMeter meter;
    private final Predicate<Event> filter;
    private final FieldReader[] readers;
    private final long baselineBytes;
    private final Map<Place, KeyBaseline> baselines = new LinkedHashMap<>();

    NormalModel(ModelDefinition definition, BudgetMeter meter) {
        this.definition = definition;
        this.meter = meter;
        terms = ModelTerms.of(definition);
        Expr condition = definition.filter();
        filter = condition == null ? event -> true : Lowering.predicate(condition);
        readers = terms.features().stream()
                .map(name -> definition.features().get(definition.featureNames().indexOf(name)))
                .map(FieldReader::new)
                .toArray(FieldReader[]::new);
        baselineBytes = Baseline.bytes(readers.length);
    }

    public ModelDefinition definition() {
        return definition;
    }

    /** Takes over all that an earlier version learned and that still means the same. */
    void inherit(NormalModel earlier) {
        var change = new ModelChange(earlier.definition, definition);
        earlier.baselines.forEach((place, baseline) -> {
            String context = change.baselineContext(place.context()).orElse(null);
            if (context != null && baselines.putIfAbsent(new Place(place.key(), context), baseline) == null) {
                baseline.change(earlier.terms, terms);
                meter.grew(baseline.size() * Math.max(0, baselineBytes - earlier.baselineBytes));
            }
        });
    }

    /**
     * Assesses an event of the model's type, and learns from it unless it is late. Returns null if the model leaves
     * the event out, or knows too little.
     */
    @Nullable
    Assessment assess(Event event, boolean isLate, long now) {
        Place place = placeOf(event);
        if (place == null) {
            return null;
        }
        double[] values = valuesOf(event);
        if (isLate || Baseline.present(values) == 0) {
            KeyBaseline known = baselines.get(place);
            // Readings without any feature do not age a baseline, so its last scores must lapse here.
            boolean hasLapsed = known != null
                    && Baseline.present(values) == 0
                    && event.time() - known.inUse().lastTime() > Lesson.DAY;
            return known == null || hasLapsed ? null : known.inUse().assess(values, event.time(), terms);
        }
        KeyBaseline key = open(place);
        int before = key.size();
        Baseline baseline = key.forLiveReading(now);
        meter.grew(key.size() > before ? baselineBytes : 0);
        return baseline.learn(values, event.time(), false, terms);
    }

    void learnHistory(Event event, long now) {
        Place place = event.type().equals(definition.type()) ? placeOf(event) : null;
        double[] values = valuesOf(event);
        if (place != null && Baseline.present(values) != 0) {
            KeyBaseline key = open(place);
            int before = key.size();
            key.learnHistory(values, event.time(), terms, now);
            meter.grew(key.size() > before ? baselineBytes : 0);
        }
    }

    /** Says why an event has no assessment. */
    NormalModels.NoScore whyNoScore(Event event) {
        String model = "model " + definition.name();
        if (!event.type().equals(definition.type())) {
            return new NormalModels.NoScore(model + " is about events of type " + definition.type(), true);
        }
        if (definition.per().keyOf(event) == null) {
            return new NormalModels.NoScore("the event lacks a field in the per of " + model, true);
        }
        Place place = placeOf(event);
        if (place == null) {
            String cause =
                    filter.test(event) ? "the event is outside the contexts of " : "the event fails the filter of ";
            return new NormalModels.NoScore(cause + model, false);
        }
        KeyBaseline key = baselines.get(place);
        long samples = key == null ? 0 : key.inUse().samples();
        if (Baseline.present(valuesOf(event)) == 0 && (samples == 0 || samples >= terms.minSamples())) {
            return new NormalModels.NoScore(
                    "the event has no number in " + String.join(" or ", definition.featureNames()), true);
        }
        return new NormalModels.NoScore(
                samples < terms.minSamples()
                        ? model + " is still learning, and has " + samples + " of the " + terms.minSamples()
                                + " readings that it needs"
                        : model + " had too few readings then, and will judge the next",
                false);
    }

    /** Returns the baselines of one key as displayed, or of all, in order of key and context. They come after a {@link BaselineView#sortKey}, if one is given. */
    public Stream<BaselineView> views(Predicate<String> keys, @Nullable String after) {
        return baselines.entrySet().stream()
                .filter(entry -> keys.test(displayOf(entry.getKey())))
                .map(entry -> Map.entry(
                        BaselineView.sortKey(
                                displayOf(entry.getKey()), entry.getKey().context()),
                        entry))
                .filter(entry -> after == null || entry.getKey().compareTo(after) > 0)
                .sorted(Map.Entry.comparingByKey())
                .map(entry -> view(
                        entry.getValue().getKey(), entry.getValue().getValue().inUse()));
    }

    /** Says how many keys and contexts cannot be judged yet, if any cannot. */
    public Optional<String> whyNotReady() {
        long learning = baselines.values().stream()
                .filter(key -> key.inUse().samples() < terms.minSamples())
                .count();
        String model = "model '" + definition.name() + "' ";
        if (baselines.isEmpty()) {
            return Optional.of(model + "found no reading to learn from, so its score was unknown throughout");
        }
        return Optional.of(model + "had fewer than the " + terms.minSamples()
                        + " readings that it needs (minSamples) for " + learning + " of its " + baselines.size()
                        + " keys and contexts, so their score was unknown")
                .filter(unused -> learning > 0);
    }

    /** Forgets the keys of a source, and returns how many baselines that was. */
    int retire(String source) {
        int before = baselines.size();
        baselines
                .keySet()
                .removeIf(place ->
                        source.equals(definition.per().fieldsOf(place.key()).get("source")));
        return before - baselines.size();
    }

    public long bytes() {
        return baselines.entrySet().stream().mapToLong(this::bytes).sum();
    }

    /**
     * Frees about this many bytes, and returns how many baselines in use that cost. Those that have been silent for
     * {@code history} go first, and then those that know least, so that a flood of new keys leaves the old ones alone.
     */
    public int shed(long bytes, long now) {
        long left = bytes;
        for (KeyBaseline key : baselines.values()) {
            if (left > 0 && key.size() > 1) {
                key.dropHistory();
                left -= baselineBytes;
            }
        }
        List<Map.Entry<Place, KeyBaseline>> leastWorthFirst = baselines.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.comparingLong(key ->
                        now - key.heardAt() > terms.history() ? -1 : key.inUse().readings())))
                .toList();
        int lost = 0;
        for (; left > 0 && lost < leastWorthFirst.size(); lost++) {
            left -= bytes(leastWorthFirst.get(lost));
            baselines.remove(leastWorthFirst.get(lost).getKey());
        }
        return lost;
    }

    /** Returns a number that differs between replicas that have not learned from the same readings. */
    long checksum() {
        return baselines.values().stream()
                .mapToLong(key -> 31 * key.inUse().readings() + key.inUse().lastTime())
                .sum();
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeAll(baselines.entrySet(), entry -> {
            out.writeText(entry.getKey().key());
            out.writeText(entry.getKey().context());
            entry.getValue().write(out);
        });
    }

    void read(SnapshotReader in) throws IOException {
        in.readEach(() -> baselines.put(new Place(in.readText(), in.readText()), KeyBaseline.read(in, readers.length)));
    }

    private @Nullable Place placeOf(Event event) {
        String key = definition.per().keyOf(event);
        String context = key == null || !filter.test(event) ? null : definition.contextOf(event, event.time());
        return key == null || context == null ? null : new Place(key, context);
    }

    private double[] valuesOf(Event event) {
        double[] values = new double[readers.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = readers[i].number(event, event.time());
        }
        return values;
    }

    private KeyBaseline open(Place place) {
        KeyBaseline key = baselines.get(place);
        if (key == null) {
            key = new KeyBaseline(new Baseline(readers.length));
            baselines.put(place, key);
            meter.grew(bytes(Map.entry(place, key)));
        }
        return key;
    }

    private long bytes(Map.Entry<Place, KeyBaseline> entry) {
        return ENTRY_BYTES
                + SizeEstimates.ofText(entry.getKey().key())
                + SizeEstimates.ofText(entry.getKey().context())
                + entry.getValue().size() * baselineBytes;
    }

    private String displayOf(Place place) {
        return definition.per().display(place.key());
    }

    private BaselineView view(Place place, Baseline baseline) {
        List<String> names = terms.features();
        return new BaselineView(
                definition.name(),
                displayOf(place),
                place.context(),
                Instant.ofEpochMilli(baseline.lastTime()),
                SiteCalendar.nameOf(definition.zone()),
                terms.minSamples(),
                IntStream.range(0, names.size())
                        .mapToObj(i -> BaselineView.FeatureBands.of(
                                names.get(i),
                                baseline.samples(i),
                                terms.minSamples(),
                                baseline.comparisons(i, names.get(i)),
                                baseline.hours(i)))
                        .toList());
    }
}
