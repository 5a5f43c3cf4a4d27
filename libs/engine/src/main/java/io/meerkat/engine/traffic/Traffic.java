package io.meerkat.engine.traffic;

import io.meerkat.engine.budget.Census;
import io.meerkat.engine.budget.Meter;
import io.meerkat.engine.budget.Weights;
import io.meerkat.engine.store.LastLookup;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.model.event.Event;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells which events are late, and remembers enough of the rest to point out a misspelt type or field. Bounded. */
public final class Traffic {
    private static final int MOST_TYPES = 200;
    private static final int MOST_SOURCES = 50_000;
    private static final int NAMES_LISTED = 10;
    private static final int SOURCE_BYTES = 80;

    /** A type whose field names and last event weigh less is not worth forgetting. */
    private static final int LIGHT_TYPE = 4096;

    private final Map<String, TypeTraffic> types = new LinkedHashMap<>();
    private final Meter meter;
    private final LastLookup<TypeTraffic> lastType = new LastLookup<>(types::get);
    private int sources;

    /** Numbers the events, to tell which sources are quietest. */
    long heard;

    public Traffic(Meter meter) {
        this.meter = meter;
    }

    /** Notes an event. If a rule sees its type, also returns its source. */
    public @Nullable Source note(Event event, boolean seenByRules) {
        TypeTraffic type = lastType.get(event.type());
        if (type == null) {
            if (!seenByRules && types.size() >= MOST_TYPES) {
                return null;
            }
            type = new TypeTraffic(this);
            types.put(event.type(), type);
            lastType.forget();
            meter.keep();
        }
        type.last = event;
        type.noteFields(event.data());
        return seenByRules ? hear(type, event) : null;
    }

    public @Nullable TypeTraffic of(String type) {
        return lastType.get(type);
    }

    public Set<String> types() {
        return new TreeSet<>(types.keySet());
    }

    public Optional<FieldTree> fields(String type) {
        return Optional.ofNullable(types.get(type)).map(found -> found.fields);
    }

    public Optional<Event> last(String type) {
        return Optional.ofNullable(types.get(type)).map(found -> found.last);
    }

    /** Lets a device that takes over a retired one's name start from any time. */
    public void forget(String source) {
        for (TypeTraffic type : types.values()) {
            Source known = type.sources.remove(source);
            if (known != null) {
                known.forget();
                sources--;
            }
        }
    }

    /** The receiver's clock has been set. */
    public void shift(long millis) {
        types.values()
                .forEach(type ->
                        type.sources.values().forEach(source -> source.earliest += source.onReceiverTime ? millis : 0));
    }

    public void weigh(Census.Account account) {
        types.forEach((name, type) -> {
            account.add(Weights.ofText(name) + type.fields.bytes());
            account.add(type.last);
            type.sources.keySet().forEach(source -> account.add(SOURCE_BYTES + Weights.ofText(source)));
        });
    }

    /** Frees about so many bytes: first what only serves hints, then the quietest sources. */
    public void shed(long bytes) {
        long left = bytes;
        for (TypeTraffic type : types.values()) {
            Census.Account hints = new Census().open();
            hints.add(type.fields.bytes());
            hints.add(type.last);
            if (left > 0 && hints.bytes() > LIGHT_TYPE) {
                left -= hints.bytes();
                type.forgetHints();
            }
        }
        if (left > 0 && sources > 1) {
            forgetQuietest((int) Math.min(sources / 2, left / SOURCE_BYTES));
        }
    }

    /** The first few names, for a sentence. */
    public static String some(Collection<String> names) {
        String listed = names.stream().limit(NAMES_LISTED).collect(Collectors.joining(", "));
        return names.size() > NAMES_LISTED ? listed + " and " + (names.size() - NAMES_LISTED) + " more" : listed;
    }

    public void write(SnapshotWriter out) throws IOException {
        out.writeLong(heard);
        out.writeAll(types.entrySet(), type -> {
            out.writeText(type.getKey());
            out.writeEvent(type.getValue().last);
            type.getValue().fields.write(out);
            out.writeAll(type.getValue().sources.entrySet(), source -> {
                out.writeText(source.getKey());
                out.writeLong(source.getValue().earliest);
                out.writeBoolean(source.getValue().onReceiverTime);
                out.writeLong(source.getValue().lastHeard);
            });
        });
    }

    public void read(SnapshotReader in) throws IOException {
        heard = in.readLong();
        in.readEach(() -> {
            TypeTraffic type = new TypeTraffic(this);
            types.put(in.readText(), type);
            type.last = in.readEventOrNull();
            type.fields.read(in);
            in.readEach(() -> {
                Source source = new Source(in.readText());
                type.sources.put(source.name, source);
                source.earliest = in.readLong();
                source.onReceiverTime = in.readBoolean();
                source.lastHeard = in.readLong();
                sources++;
            });
        });
    }

    private Source hear(TypeTraffic type, Event event) {
        String name = event.source();
        Source source = type.find(name);
        if (source == null) {
            if (sources == MOST_SOURCES) {
                forgetQuietest(MOST_SOURCES / 10);
            }
            source = new Source(name);
            type.sources.put(name, source);
            meter.grew(SOURCE_BYTES + Weights.ofText(name));
            sources++;
        }
        type.hear(source, event);
        return source;
    }

    /** A forgotten source's next event cannot be told to be late, and is matched at its key's newest time. */
    private void forgetQuietest(int count) {
        long cut = types.values().stream()
                .flatMap(type -> type.sources.values().stream())
                .mapToLong(source -> source.lastHeard)
                .sorted()
                .skip(count)
                .findFirst()
                .orElseThrow();
        for (TypeTraffic type : types.values()) {
            type.sources.values().stream()
                    .filter(source -> source.lastHeard < cut)
                    .forEach(Source::forget);
            type.sources.values().removeIf(source -> source.forgotten);
        }
        sources -= count;
    }
}
