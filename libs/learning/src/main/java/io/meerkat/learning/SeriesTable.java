package io.meerkat.learning;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.meerkat.model.definition.ModelChange;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.ModelDefinition.Context;
import io.meerkat.model.event.Event;
import io.meerkat.model.value.StoredText;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * All the keys and series of a model. It decides which there is room for, and how many samples each series may hold.
 */
final class SeriesTable {
    /**
     * This many bytes are shared evenly among the series, once there are too many for each to have the maximum of
     * samples.
     */
    private static final int BUDGET_BYTES = 128 << 20;

    final ModelKeys keys = new ModelKeys();

    /** The series with unchecked readings. All wait equally long, so the first is the next that is due. */
    final Set<KeySeries> waiting = new LinkedHashSet<>();

    private final int maxKeys;
    private final boolean withSilhouettes;
    private ModelDefinition model;
    private int count;
    private long turnedAway;

    SeriesTable(ModelDefinition model, int maxKeys, boolean withSilhouettes) {
        this.withSilhouettes = withSilhouettes;
        this.model = model;
        this.maxKeys = maxKeys;
    }

    long turnedAway() {
        return turnedAway;
    }

    /**
     * Returns how many samples a series may hold. Thinning can leave a quarter of that, which must be enough for a fit.
     */
    int capacity(KeySeries series) {
        int share = BUDGET_BYTES / count / series.samples.bytesEach();
        return Math.max(Math.min(Learner.MAX_SAMPLES, share), 4 * model.minSamples());
    }

    /** Returns all series, by key and then in the model's order of contexts. */
    List<KeySeries> inOrder() {
        Comparator<KeySeries> order = Comparator.comparing(series -> series.context, model.contextOrder());
        return keys.inOrderOfName().stream()
                .flatMap(key -> key.seriesByContext.values().stream().sorted(order))
                .toList();
    }

    /** Evicts a silent key if there is no room for a new one, and returns the fits that withdraw its thresholds. */
    List<Fit> makeRoomForKey(long now) {
        if (keys.size() < maxKeys) {
            return List.of();
        }
        return keys.idle(now)
                .or(() -> keys.silentSince(now - model.history().toMillis()))
                .map(this::forget)
                .orElse(List.of());
    }

    /**
     * Returns the series that take an event's sample: that of its period, which takes every reading, and that of its
     * value of {@code contextBy}. A series for which there is no room is left out.
     */
    List<KeySeries> admit(String name, String period, Event event, long now) {
        ModelKey key = keys.get(name);
        if (key == null && keys.size() >= maxKeys) {
            turnedAway++;
            return List.of();
        }
        key = key == null ? new ModelKey(name) : key;
        keys.touch(key, now);
        key.newest = Math.max(key.newest, event.time());
        KeySeries own = seriesOf(key, period);
        String value = model.contextValueOf(event);
        if (value == null) {
            return List.of(own);
        }
        String context = Context.name(period, value);
        if (!key.seriesByContext.containsKey(context) && !makeRoomForValue(key, period)) {
            turnedAway++;
            return List.of(own);
        }
        return List.of(own, seriesOf(key, context));
    }

    void redefine(ModelDefinition next, ModelChange change) {
        model = next;
        if (!change.keepsLayout()) {
            List<ModelKey> before = List.copyOf(keys.longestSilentFirst());
            before.forEach(keys::remove);
            waiting.clear();
            before.forEach(key -> carryOver(key, change));
        }
    }

    /**
     * Returns whether there is room for a new value of {@code contextBy}. A value whose samples have all expired gives
     * up its place, so that stray values cannot keep a real one out for ever.
     */
    private boolean makeRoomForValue(ModelKey key, String period) {
        List<KeySeries> siblings = key.seriesByContext.values().stream()
                .filter(series -> series.context.startsWith(Context.name(period, "")))
                .toList();
        if (siblings.size() < Learner.MAX_CONTEXT_VALUES) {
            return true;
        }
        Optional<KeySeries> expired = siblings.stream()
                .filter(series -> series.inForce().isEmpty()
                        && series.samples.indexOf(key.horizon(model)) == series.samples.size())
                .findFirst();
        expired.ifPresent(series -> {
            key.seriesByContext.remove(series.context);
            waiting.remove(series);
            count--;
        });
        return expired.isPresent();
    }

    private KeySeries seriesOf(ModelKey key, String context) {
        KeySeries series = key.seriesByContext.get(context);
        if (series == null) {
            series = new KeySeries(key, context, model.features().size(), withSilhouettes);
            key.seriesByContext.put(context, series);
            count++;
        }
        return series;
    }

    private List<Fit> forget(ModelKey key) {
        keys.remove(key);
        count -= key.seriesByContext.size();
        key.seriesByContext.values().forEach(waiting::remove);
        return key.seriesByContext.values().stream()
                .filter(series -> !series.inForce().isEmpty())
                .map(series -> series.forget(model, "the key had gone silent, and a new one needed its place"))
                .toList();
    }

    /** Moves an earlier key's fits and samples to where they now belong. Several keys may have become one. */
    private void carryOver(ModelKey earlier, ModelChange change) {
        String name = change.key(earlier.name);
        ModelKey key = requireNonNullElseGet(keys.get(name), () -> new ModelKey(name));
        keys.touch(key, earlier.lastSampleAt);
        key.newest = Math.max(key.newest, earlier.newest);
        key.clock = Math.max(key.clock, earlier.clock);
        count -= earlier.seriesByContext.size();
        int[] sources = change.featureSources();
        for (KeySeries old : earlier.seriesByContext.values()) {
            change.contexts(old.context)
                    .forEach(context -> seriesOf(key, context).copyFitFrom(old));
            String value = Context.valueIn(old.context);
            if (value != null && !change.keepsContextBy()) {
                continue;
            }
            for (int i = 0; i < old.samples.size(); i++) {
                Sample sample = old.samples.get(i);
                String period = model.periodAt(sample.time());
                if (period != null) {
                    KeySeries series = seriesOf(key, Context.name(period, value));
                    series.samples.remember(
                            new Sample(sample.time(), sample.origin(), Sample.rearrange(sample.values(), sources)),
                            key.horizon(model),
                            capacity(series));
                }
            }
        }
        // The earlier samples are let go key by key, so that a city's are never held twice.
        earlier.seriesByContext.clear();
    }

    void writeTo(DataOutputStream out) throws IOException {
        out.writeLong(turnedAway);
        out.writeInt(keys.size());
        for (ModelKey key : keys.longestSilentFirst()) {
            StoredText.write(out, key.name);
            out.writeLong(key.lastSampleAt);
            out.writeLong(key.newest);
            out.writeLong(key.clock);
            out.writeInt(key.seriesByContext.size());
            for (KeySeries series : key.seriesByContext.values()) {
                StoredText.write(out, series.context);
                series.writeTo(out);
            }
        }
        out.writeInt(waiting.size());
        for (KeySeries series : waiting) {
            StoredText.write(out, series.key.name);
            StoredText.write(out, series.context);
        }
    }

    void readFrom(DataInputStream in) throws IOException {
        turnedAway = in.readLong();
        for (int keysLeft = in.readInt(); keysLeft > 0; keysLeft--) {
            ModelKey key = new ModelKey(StoredText.read(in));
            keys.touch(key, in.readLong());
            key.newest = in.readLong();
            key.clock = in.readLong();
            for (int seriesLeft = in.readInt(); seriesLeft > 0; seriesLeft--) {
                seriesOf(key, StoredText.read(in)).readFrom(in);
            }
        }
        for (int left = in.readInt(); left > 0; left--) {
            ModelKey key = requireNonNull(keys.get(StoredText.read(in)));
            waiting.add(seriesOf(key, StoredText.read(in)));
        }
    }
}
