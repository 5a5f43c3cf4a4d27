package io.meerkat.learning;

import static io.meerkat.learning.Track.NEVER;
import static java.util.Objects.requireNonNull;

import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Lowering;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Learns one model's thresholds for every key and context: the Adaptive Clustering of Akbar et al., with guards. Equal
 * calls in equal order give equal fits. Uses no clock or I/O of its own. Not thread-safe.
 *
 * <p>A new reading is checked {@code every} later: when the key's own events show that time, or when it has passed on the
 * caller's clock, {@code now}, whichever is first. So old data replayed quickly adapts just as it would have.
 */
public final class Learner {
    public static final int MAX_KEYS = 50_000;

    /** For one key and context. */
    static final int MAX_SAMPLES = 10_000;

    /** Shared evenly among the keys and contexts, once there are too many for each to have the most. */
    private static final int SAMPLE_BUDGET = 8_000_000;

    private static final int FORMAT = 1;

    private final int maxKeys;
    private final Keys keys = new Keys();

    /** Tracks with unchecked readings. All wait equally long, so the first is the next due. */
    private final Set<Track> waiting = new LinkedHashSet<>();

    private ModelDefinition model;
    private Predicate<Event> filter;
    private long now = NEVER;
    private int tracks;
    private long turnedAway;

    public Learner(ModelDefinition model) {
        this(model, MAX_KEYS);
    }

    Learner(ModelDefinition model, int maxKeys) {
        this.model = model;
        this.filter = filterOf(model);
        this.maxKeys = maxKeys;
    }

    /** Takes a sample from history, in any order, with no check. Events that give the model no sample are ignored. */
    public void remember(Event event) {
        remember(event, (track, sample) -> true);
    }

    /**
     * Like {@link #remember}, but passes over readings that are already held, so that a file given twice counts once.
     * Rows that repeat within {@code events} all count.
     */
    public void rememberOnce(List<Event> events) {
        record Identity(Track track, long time, int tag) {}
        Map<Identity, Integer> offered = new HashMap<>();
        for (Event event : events) {
            remember(
                    event,
                    (track, sample) -> offered.merge(new Identity(track, sample.time(), sample.tag()), 1, Integer::sum)
                            > track.samples.count(sample));
        }
    }

    /**
     * Takes a live event. The fits are those of the checks that fell due before it, for any key, and none has seen it.
     *
     * @param now never goes backwards: the log's time when live, and the event's own time in a backtest
     */
    public List<Fit> observe(Event event, long now) {
        List<Fit> fits = advance(now);
        String name = keyOf(event);
        if (name == null) {
            return fits;
        }
        Key key = keys.get(name);
        if (key != null) {
            key.clock = Math.max(key.clock, event.time());
            for (Track track : key.tracks.values()) {
                if (track.waitingSince != NEVER && key.clock >= track.waitingSince + every()) {
                    check(track, this.now, fits);
                }
            }
        }
        String context = model.contextAt(event.time());
        Sample sample = context == null ? null : sampleOf(event);
        if (context == null || sample == null) {
            return fits;
        }
        if (key == null && keys.size() >= maxKeys) {
            keys.idle(this.now)
                    .or(() -> keys.silentSince(this.now - model.history().toMillis()))
                    .ifPresent(silent -> fits.addAll(forget(silent)));
        }
        Track track = admit(name, context, sample);
        if (track != null && sample.time() >= track.key.horizon(model)) {
            track.key.clock = Math.max(track.key.clock, sample.time());
            track.samples.observe(sample, track.key.horizon(model), capacity());
            track.score(sample, this.now);
            if (waiting.add(track)) {
                track.waitingSince = track.key.clock;
                track.waitingSinceNow = this.now;
            }
        }
        return fits;
    }

    /** The earliest {@code now} at which {@link #advance} has work, or {@link Long#MAX_VALUE}. */
    public long nextCheck() {
        return waiting.isEmpty() ? Long.MAX_VALUE : waiting.iterator().next().waitingSinceNow + every();
    }

    /** Runs the checks that are due by {@code now}, earliest first, and gives the fits that they made. */
    public List<Fit> advance(long now) {
        if (this.now == NEVER) {
            keys.longestSilentFirst().forEach(key -> key.heard = now);
        }
        this.now = Math.max(this.now, now);
        List<Fit> fits = new ArrayList<>();
        while (!waiting.isEmpty() && nextCheck() <= this.now) {
            check(waiting.iterator().next(), nextCheck(), fits);
        }
        return fits;
    }

    /** Fits every key and context now, in the order of {@link #fits}. */
    public List<Fit> fitAll() {
        return fitAll("a fit was asked for");
    }

    /** As {@link #fitAll()}, with the reason that the fits give for themselves. */
    public List<Fit> fitAll(String reason) {
        return inOrder().stream()
                .map(track -> track.fit(model, track.key.newest, now, reason))
                .toList();
    }

    /** The latest fit of each key and context that has one: by key, and then as the model lists its contexts. */
    public List<Fit> fits() {
        return inOrder().stream().map(Track::latest).filter(Objects::nonNull).toList();
    }

    /** How many samples were left out because the model had its most keys. */
    public long turnedAway() {
        return turnedAway;
    }

    /**
     * Carries on under a definition that {@link ModelDefinition#measuresSameAs measures the same}, and fits everything
     * again. Samples are sorted into the new contexts. A context that is gone is gone with its thresholds, and no fit
     * says so. A new filter applies only to new readings, since a sample holds nothing but its features.
     */
    public List<Fit> redefine(ModelDefinition next) {
        if (!model.measuresSameAs(next)) {
            throw new IllegalArgumentException("the samples of '" + model.name() + "' do not suit its new definition");
        }
        boolean samePeriods =
                model.contexts().equals(next.contexts()) && model.zone().equals(next.zone());
        model = next;
        filter = filterOf(next);
        if (!samePeriods) {
            waiting.clear();
            keys.longestSilentFirst().forEach(this::sortIntoContexts);
        }
        return fitAll("the model was changed");
    }

    /** A learner read back from this decides every later call exactly as this one does. */
    public void writeTo(DataOutputStream out) throws IOException {
        out.writeInt(FORMAT);
        out.writeLong(now);
        out.writeLong(turnedAway);
        out.writeInt(keys.size());
        for (Key key : keys.longestSilentFirst()) {
            StoredText.write(out, key.name);
            out.writeLong(key.heard);
            out.writeLong(key.newest);
            out.writeLong(key.clock);
            out.writeInt(key.tracks.size());
            for (Track track : key.tracks.values()) {
                StoredText.write(out, track.context);
                track.writeTo(out);
            }
        }
        out.writeInt(waiting.size());
        for (Track track : waiting) {
            StoredText.write(out, track.key.name);
            StoredText.write(out, track.context);
        }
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
        learner.turnedAway = in.readLong();
        for (int keysLeft = in.readInt(); keysLeft > 0; keysLeft--) {
            Key key = new Key(StoredText.read(in));
            learner.keys.heard(key, in.readLong());
            key.newest = in.readLong();
            key.clock = in.readLong();
            for (int tracksLeft = in.readInt(); tracksLeft > 0; tracksLeft--) {
                learner.trackOf(key, StoredText.read(in)).readFrom(in);
            }
        }
        for (int left = in.readInt(); left > 0; left--) {
            Key key = requireNonNull(learner.keys.get(StoredText.read(in)));
            learner.waiting.add(learner.trackOf(key, StoredText.read(in)));
        }
        return learner;
    }

    private void remember(Event event, BiPredicate<Track, Sample> isNew) {
        String name = keyOf(event);
        String context = name == null ? null : model.contextAt(event.time());
        Sample sample = context == null ? null : sampleOf(event);
        if (name == null || context == null || sample == null) {
            return;
        }
        Track track = admit(name, context, sample);
        if (track != null && isNew.test(track, sample)) {
            track.samples.remember(sample, track.key.horizon(model), capacity());
        }
    }

    private @Nullable String keyOf(Event event) {
        return event.type().equals(model.type()) ? model.per().keyOf(event) : null;
    }

    private @Nullable Sample sampleOf(Event event) {
        return filter.test(event) ? Sample.of(event, model.features()) : null;
    }

    /** The track for a sample, or null if its key is new and there is no room. */
    private @Nullable Track admit(String name, String context, Sample sample) {
        Key key = keys.get(name);
        if (key == null && keys.size() >= maxKeys) {
            turnedAway++;
            return null;
        }
        key = key == null ? new Key(name) : key;
        keys.heard(key, now);
        key.newest = Math.max(key.newest, sample.time());
        return trackOf(key, context);
    }

    private Track trackOf(Key key, String context) {
        Track track = key.tracks.get(context);
        if (track == null) {
            track = new Track(key, context, model.features().size());
            key.tracks.put(context, track);
            tracks++;
        }
        return track;
    }

    private void check(Track track, long checkedNow, List<Fit> fits) {
        long time = track.waitingSince + every();
        waiting.remove(track);
        track.waitingSince = NEVER;
        track.check(model, time, checkedNow).ifPresent(fits::add);
    }

    private List<Fit> forget(Key key) {
        keys.remove(key);
        tracks -= key.tracks.size();
        key.tracks.values().forEach(waiting::remove);
        return key.tracks.values().stream()
                .filter(track -> !track.inForce().isEmpty())
                .map(track -> track.forget(model, "the key had gone silent, and a new one needed its place"))
                .toList();
    }

    private void sortIntoContexts(Key key) {
        List<Track> before = List.copyOf(key.tracks.values());
        tracks -= before.size();
        key.tracks.clear();
        for (Track old : before) {
            if (model.contexts().stream().anyMatch(context -> context.name().equals(old.context))) {
                trackOf(key, old.context).succeed(old);
            }
            for (int i = 0; i < old.samples.size(); i++) {
                String context = model.contextAt(old.samples.time(i));
                if (context != null) {
                    trackOf(key, context).samples.remember(old.samples.get(i), key.horizon(model), capacity());
                }
            }
        }
    }

    private List<Track> inOrder() {
        List<Track> ordered = new ArrayList<>(tracks);
        for (Key key : keys.inOrderOfName()) {
            for (ModelDefinition.Context context : model.contexts()) {
                Optional.ofNullable(key.tracks.get(context.name())).ifPresent(ordered::add);
            }
        }
        return ordered;
    }

    /** Thinning leaves as little as a quarter of the capacity, which must still be enough for a fit. */
    private int capacity() {
        return Math.max(Math.min(MAX_SAMPLES, SAMPLE_BUDGET / tracks), 4 * model.minSamples());
    }

    private long every() {
        return model.every().toMillis();
    }

    private static Predicate<Event> filterOf(ModelDefinition model) {
        Expr filter = model.filter();
        return filter == null ? event -> true : Lowering.predicate(filter);
    }
}
