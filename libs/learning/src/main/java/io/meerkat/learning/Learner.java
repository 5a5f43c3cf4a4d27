package io.meerkat.learning;

import static io.meerkat.learning.KeySeries.NEVER;

import io.meerkat.model.definition.ModelChange;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Lowering;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Learns one model's thresholds for every key and context, by the Adaptive Clustering of Akbar et al. with checks on
 * each fit. Equal calls in equal order give equal fits. It uses no clock or I/O of its own, and is not thread-safe.
 *
 * <p>A new reading is checked against the latest fit after the model's {@code every}. That time is measured both by the
 * key's own events and by the caller's clock, {@code now}, and the first to pass counts. Old data that is replayed
 * quickly therefore adapts just as it would have live.
 */
public final class Learner {
    public static final int MAX_KEYS = 50_000;

    /** One key and period may have this many values of {@code contextBy}. */
    public static final int MAX_CONTEXT_VALUES = 16;

    /** One key and context keeps at most this many samples. */
    static final int MAX_SAMPLES = 10_000;

    private static final int FORMAT = 1;

    private final SeriesTable table;
    private ModelDefinition model;
    private Predicate<Event> filter;
    private long now = NEVER;

    public Learner(ModelDefinition model) {
        this(model, MAX_KEYS);
    }

    Learner(ModelDefinition model, int maxKeys) {
        this(model, maxKeys, true);
    }

    /**
     * Returns a learner whose fits have NaN for the silhouette over all pairs. That decides nothing, and takes most of a
     * fit's time.
     */
    public static Learner withoutSilhouettes(ModelDefinition model) {
        return new Learner(model, MAX_KEYS, false);
    }

    private Learner(ModelDefinition model, int maxKeys, boolean withSilhouettes) {
        this.model = model;
        this.filter = filterOf(model);
        this.table = new SeriesTable(model, maxKeys, withSilhouettes);
    }

    /**
     * Adds a sample from history, in any order, and schedules no check. An event that gives the model no sample is
     * ignored.
     */
    public void remember(Event event) {
        remember(event, (series, sample) -> true);
    }

    /**
     * Works like {@link #remember}, but skips readings that are already held, so that a file given twice counts once.
     * Rows that repeat within {@code events} all count.
     */
    public void rememberOnce(List<Event> events) {
        record Identity(KeySeries series, long time, long tag) {}
        Map<Identity, Integer> offered = new HashMap<>();
        for (Event event : events) {
            remember(
                    event,
                    (series, sample) ->
                            offered.merge(new Identity(series, sample.time(), sample.hash()), 1, Integer::sum)
                                    > series.samples.count(sample));
        }
    }

    /**
     * Adds a live event. Returns the fits of the checks that fell due before it, for any key. None of them includes it.
     *
     * @param now the log's time when live, and the event's own time in a backtest; it never goes backwards
     */
    public List<Fit> observe(Event event, long now) {
        List<Fit> fits = advance(now);
        String name = keyOf(event);
        if (name == null) {
            return fits;
        }
        ModelKey key = table.keys.get(name);
        if (key != null) {
            key.clock = Math.max(key.clock, event.time());
            for (KeySeries series : key.seriesByContext.values()) {
                if (series.waitingSince != NEVER && key.clock >= series.waitingSince + every()) {
                    check(series, this.now, fits);
                }
            }
        }
        String period = model.periodAt(event.time());
        Sample sample = period == null ? null : sampleOf(event);
        if (period == null || sample == null) {
            return fits;
        }
        if (key == null) {
            fits.addAll(table.makeRoomForKey(this.now));
        }
        for (KeySeries series : table.admit(name, period, event, this.now)) {
            if (sample.time() >= series.key.horizon(model)) {
                series.key.clock = Math.max(series.key.clock, sample.time());
                series.samples.observe(sample, series.key.horizon(model), table.capacity(series));
                series.score(sample, this.now);
                if (table.waiting.add(series)) {
                    series.waitingSince = series.key.clock;
                    series.waitingSinceNow = this.now;
                }
            }
        }
        return fits;
    }

    /** Returns the earliest {@code now} at which {@link #advance} has work, or {@link Long#MAX_VALUE}. */
    public long nextCheck() {
        return table.waiting.isEmpty()
                ? Long.MAX_VALUE
                : table.waiting.iterator().next().waitingSinceNow + every();
    }

    /** Runs the checks that are due by {@code now}, earliest first, and gives the fits that they made. */
    public List<Fit> advance(long now) {
        if (this.now == NEVER) {
            table.keys.longestSilentFirst().forEach(key -> key.lastSampleAt = now);
        }
        this.now = Math.max(this.now, now);
        List<Fit> fits = new ArrayList<>();
        while (!table.waiting.isEmpty() && nextCheck() <= this.now) {
            check(table.waiting.iterator().next(), nextCheck(), fits);
        }
        return fits;
    }

    /**
     * Runs the checks that are due by an event time, for keys that have not reached it themselves. An upload is in time
     * order, so this has it checked just as a backtest would.
     */
    public List<Fit> advanceEventTime(long time) {
        List<Fit> fits = new ArrayList<>();
        table.waiting.stream()
                .filter(series -> series.waitingSince + every() <= time)
                .toList()
                .forEach(series -> check(series, now, fits));
        return fits;
    }

    /** Fits every key and context now, in the order of {@link #fits}. */
    public List<Fit> fitAll() {
        return fitAll("a fit was asked for");
    }

    /** Works like {@link #fitAll()}, and records {@code reason} in each fit. */
    public List<Fit> fitAll(String reason) {
        return fit(key -> true, reason);
    }

    /** Fits every context of the wanted keys. */
    List<Fit> fit(Predicate<String> wanted, String reason) {
        return table.inOrder().stream()
                .filter(series -> wanted.test(series.key.name))
                .map(series -> series.fit(model, series.key.newest, now, reason))
                .toList();
    }

    /**
     * Returns the latest fit of each key and context that has one, by key and then in the model's order of contexts.
     */
    public List<Fit> fits() {
        return table.inOrder().stream()
                .map(KeySeries::latest)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Returns the plot of one context of a key. The key is in the form that {@code KeyFields.keyOf} gives. */
    public ClusterPlot plot(String key, String context) {
        ModelKey known = table.keys.get(key);
        KeySeries series = known == null ? null : known.seriesByContext.get(context);
        return series == null ? ClusterPlot.EMPTY : series.plot();
    }

    ModelDefinition model() {
        return model;
    }

    Set<String> contextsOf(String key) {
        ModelKey known = table.keys.get(key);
        return known == null ? Set.of() : known.seriesByContext.keySet();
    }

    /** Returns how many samples were left out because the model had no room for their key or context. */
    public long turnedAway() {
        return table.turnedAway();
    }

    /**
     * Goes on under a definition that {@link ModelChange#keepsSamples keeps the samples}, and fits everything again. Samples
     * are sorted into the new keys and contexts, and lack any new feature. A context that is removed loses its thresholds,
     * and no fit reports that. A new filter applies only to new readings, because a sample holds nothing but its features.
     */
    public List<Fit> redefine(ModelDefinition next) {
        adopt(next);
        return fitAll("the model was changed");
    }

    /** As {@link #redefine}, but leaves the fits as they are, so the features and keys must be the same. */
    void adopt(ModelDefinition next) {
        var change = new ModelChange(model, next);
        if (!change.keepsSamples()) {
            throw new IllegalArgumentException("the samples of '" + model.name() + "' do not suit its new definition");
        }
        model = next;
        filter = filterOf(next);
        table.redefine(next, change);
    }

    /** Returns the caller's clock, or {@link KeySeries#NEVER} before it has been given. */
    long now() {
        return now;
    }

    /** Returns all series, by key and then in the model's order of contexts. */
    List<KeySeries> series() {
        return table.inOrder();
    }

    /** Says whether the model holds an event's sample, or why not. An event that gives none counts as having no room. */
    public SampleFate fateOf(Event event) {
        String name = keyOf(event);
        ModelKey key = name == null ? null : table.keys.get(name);
        KeySeries series = key == null ? null : key.seriesByContext.get(model.periodAt(event.time()));
        Sample sample = sampleOf(event);
        if (series == null || sample == null) {
            return SampleFate.NO_ROOM;
        }
        if (sample.time() < series.key.horizon(model)) {
            return SampleFate.TOO_OLD;
        }
        return series.samples.count(sample) > 0 ? SampleFate.HELD : SampleFate.THINNED;
    }

    /** Writes the whole state. A learner read back from it decides every later call exactly as this one does. */
    public void writeTo(DataOutputStream out) throws IOException {
        out.writeInt(FORMAT);
        out.writeLong(now);
        table.writeTo(out);
    }

    /** Reads what {@link #writeTo} wrote under the same definition. */
    public static Learner readFrom(ModelDefinition model, DataInputStream in) throws IOException {
        int format = in.readInt();
        if (format != FORMAT) {
            throw new IOException("the samples of '" + model.name() + "' are in format " + format
                    + ", which only a later release of Meerkat can read");
        }
        Learner learner = new Learner(model);
        learner.now = in.readLong();
        learner.table.readFrom(in);
        return learner;
    }

    private void remember(Event event, BiPredicate<KeySeries, Sample> isNew) {
        String name = keyOf(event);
        String period = name == null ? null : model.periodAt(event.time());
        Sample sample = period == null ? null : sampleOf(event);
        if (name == null || period == null || sample == null) {
            return;
        }
        for (KeySeries series : table.admit(name, period, event, now)) {
            series.samples.fillIn(sample);
            if (isNew.test(series, sample)) {
                series.samples.remember(sample, series.key.horizon(model), table.capacity(series));
            }
        }
    }

    private @Nullable String keyOf(Event event) {
        return model.method().learnsThresholds() && event.type().equals(model.type())
                ? model.per().keyOf(event)
                : null;
    }

    private @Nullable Sample sampleOf(Event event) {
        return filter.test(event) ? Sample.of(event, model.features()) : null;
    }

    private void check(KeySeries series, long checkedNow, List<Fit> fits) {
        long time = series.waitingSince + every();
        table.waiting.remove(series);
        series.waitingSince = NEVER;
        series.check(model, time, checkedNow).ifPresent(fits::add);
    }

    private long every() {
        return model.every().toMillis();
    }

    private static Predicate<Event> filterOf(ModelDefinition model) {
        Expr filter = model.filter();
        return filter == null ? event -> true : Lowering.predicate(filter);
    }
}
