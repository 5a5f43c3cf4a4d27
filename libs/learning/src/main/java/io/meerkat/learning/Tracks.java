package io.meerkat.learning;

import static java.util.Objects.requireNonNull;

import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.ModelDefinition.Context;
import io.meerkat.model.event.Event;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** A model's keys and their tracks: which there is room for, how many samples each may hold, and which await a check. */
final class Tracks {
    /** Shared evenly among the tracks, once there are too many for each to have the most samples. */
    private static final int BUDGET_BYTES = 128 << 20;

    final ModelKeys keys = new ModelKeys();

    /** Tracks with unchecked readings. All wait equally long, so the first is the next due. */
    final Set<Track> waiting = new LinkedHashSet<>();

    private final int maxKeys;
    private ModelDefinition model;
    private int count;
    private long turnedAway;

    Tracks(ModelDefinition model, int maxKeys) {
        this.model = model;
        this.maxKeys = maxKeys;
    }

    long turnedAway() {
        return turnedAway;
    }

    /** Thinning leaves as little as a quarter of the capacity, which must still be enough for a fit. */
    int capacity(Track track) {
        int share = BUDGET_BYTES / count / track.samples.bytesEach();
        return Math.max(Math.min(Learner.MAX_SAMPLES, share), 4 * model.minSamples());
    }

    /** By key, and then as the model orders its contexts. */
    List<Track> inOrder() {
        Comparator<Track> order = Comparator.comparing(track -> track.context, model.contextOrder());
        return keys.inOrderOfName().stream()
                .flatMap(key -> key.tracks.values().stream().sorted(order))
                .toList();
    }

    /** Gives up a silent key if there is no room for a new one, and returns the fits that withdraw its thresholds. */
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
     * The tracks for an event's sample: its period's own, which takes every reading, and that of its value of
     * {@code contextBy}. Those for which there is no room are left out.
     */
    List<Track> admit(String name, String period, Event event, long now) {
        ModelKey key = keys.get(name);
        if (key == null && keys.size() >= maxKeys) {
            turnedAway++;
            return List.of();
        }
        key = key == null ? new ModelKey(name) : key;
        keys.heard(key, now);
        key.newest = Math.max(key.newest, event.time());
        Track own = trackOf(key, period);
        String value = model.contextValueOf(event);
        if (value == null) {
            return List.of(own);
        }
        String context = Context.name(period, value);
        if (!key.tracks.containsKey(context) && !makeRoomForValue(key, period)) {
            turnedAway++;
            return List.of(own);
        }
        return List.of(own, trackOf(key, context));
    }

    void redefine(ModelDefinition next) {
        ModelDefinition earlier = model;
        model = next;
        if (!earlier.dividesSameAs(next)) {
            waiting.clear();
            keys.longestSilentFirst().forEach(key -> sortIntoContexts(key, earlier));
        }
    }

    /** Stray values must not keep a real one out for ever, so one whose samples have all aged gives up its place. */
    private boolean makeRoomForValue(ModelKey key, String period) {
        List<Track> rivals = key.tracks.values().stream()
                .filter(track -> track.context.startsWith(Context.name(period, "")))
                .toList();
        if (rivals.size() < Learner.MAX_CONTEXT_VALUES) {
            return true;
        }
        Optional<Track> spent = rivals.stream()
                .filter(track ->
                        track.inForce().isEmpty() && track.samples.indexOf(key.horizon(model)) == track.samples.size())
                .findFirst();
        spent.ifPresent(track -> {
            key.tracks.remove(track.context);
            waiting.remove(track);
            count--;
        });
        return spent.isPresent();
    }

    private Track trackOf(ModelKey key, String context) {
        Track track = key.tracks.get(context);
        if (track == null) {
            track = new Track(key, context, model.features().size());
            key.tracks.put(context, track);
            count++;
        }
        return track;
    }

    private List<Fit> forget(ModelKey key) {
        keys.remove(key);
        count -= key.tracks.size();
        key.tracks.values().forEach(waiting::remove);
        return key.tracks.values().stream()
                .filter(track -> !track.inForce().isEmpty())
                .map(track -> track.forget(model, "the key had gone silent, and a new one needed its place"))
                .toList();
    }

    private void sortIntoContexts(ModelKey key, ModelDefinition earlier) {
        List<Track> before = List.copyOf(key.tracks.values());
        count -= before.size();
        key.tracks.clear();
        for (Track old : before) {
            String value = Context.valueIn(old.context);
            if (earlier.sharesContextWith(model, old.context)) {
                trackOf(key, old.context).succeed(old);
            } else if (value != null && !Objects.equals(earlier.contextBy(), model.contextBy())) {
                continue;
            }
            for (int i = 0; i < old.samples.size(); i++) {
                String period = model.periodAt(old.samples.time(i));
                if (period != null) {
                    Track track = trackOf(key, Context.name(period, value));
                    track.samples.remember(old.samples.get(i), key.horizon(model), capacity(track));
                }
            }
        }
    }

    void writeTo(DataOutputStream out) throws IOException {
        out.writeLong(turnedAway);
        out.writeInt(keys.size());
        for (ModelKey key : keys.longestSilentFirst()) {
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

    void readFrom(DataInputStream in) throws IOException {
        turnedAway = in.readLong();
        for (int keysLeft = in.readInt(); keysLeft > 0; keysLeft--) {
            ModelKey key = new ModelKey(StoredText.read(in));
            keys.heard(key, in.readLong());
            key.newest = in.readLong();
            key.clock = in.readLong();
            for (int tracksLeft = in.readInt(); tracksLeft > 0; tracksLeft--) {
                trackOf(key, StoredText.read(in)).readFrom(in);
            }
        }
        for (int left = in.readInt(); left > 0; left--) {
            ModelKey key = requireNonNull(keys.get(StoredText.read(in)));
            waiting.add(trackOf(key, StoredText.read(in)));
        }
    }
}
