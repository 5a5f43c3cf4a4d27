package io.meerkat.engine.rule;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.model.event.FieldPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * What one rule has done and passed over. These last as long as the rule, through changes. What holds for all the rules
 * of a partition is counted there once, and each rule follows that count.
 */
public final class RuleCounts {
    /** What is counted. Snapshots hold the names, so they must not change. */
    public enum Of {
        FIRED("fired"),
        LATE("late"),
        WRONG_CLOCK("wrongClock"),
        WITHOUT_KEY("withoutKey"),
        SUPPRESSED("suppressed"),
        SHED_RUNS("shedRuns"),
        SHED_MATCHES("shedMatches"),
        SHED_KEYS("shedKeys"),
        SHED_VALUES("shedValues"),
        SHED_FOR_BUDGET("shedForBudget"),
        REFUSED_ALARMS("refusedAlarms"),
        POSTPONED("postponed"),
        /** Nothing adds to it, but the snapshots of 0.1.0 may hold a count. */
        THROTTLED("throttled");

        private final String property;

        Of(String property) {
            this.property = property;
        }
    }

    /** {@code what} is an {@link Of}, or the name of a field. */
    private record Followed(Object what, LongSupplier count, long start) {}

    private final Map<Object, Long> own = new HashMap<>();
    private final List<Followed> followed = new ArrayList<>();

    public void add(Of what, long more) {
        own.merge(what, more, Long::sum);
    }

    public long get(Of what) {
        return total(what);
    }

    /** From now on, adds whatever a shared count grows by. */
    public void follow(Of what, LongSupplier count) {
        followed.add(new Followed(what, count, count.getAsLong()));
    }

    public void followUnknown(FieldPath field, LongSupplier count) {
        followed.add(new Followed(field.text(), count, count.getAsLong()));
    }

    /** For each field, the events in which it was missing or unusable. */
    public Map<String, Long> unknownFields() {
        Map<String, Long> fields = new TreeMap<>();
        Stream.concat(own.keySet().stream(), followed.stream().map(Followed::what))
                .filter(what -> what instanceof String && total(what) > 0)
                .forEach(field -> fields.put((String) field, total(field)));
        return fields;
    }

    /** Stops following, and forgets the fields that a changed rule no longer reads. */
    void carryOver(Set<String> fields) {
        followed.forEach(each -> own.merge(each.what(), each.count().getAsLong() - each.start(), Long::sum));
        followed.clear();
        own.keySet().removeIf(what -> what instanceof String && !fields.contains(what));
    }

    public Map<String, Object> toDocument() {
        Map<String, Object> document = new LinkedHashMap<>();
        Stream.of(Of.values()).forEach(what -> document.put(what.property, get(what)));
        document.put("unknown", unknownFields());
        return document;
    }

    public void write(SnapshotWriter out) throws IOException {
        out.writeAll(Stream.of(Of.values()).filter(what -> get(what) > 0).toList(), what -> {
            out.writeText(what.name());
            out.writeLong(get(what));
        });
        out.writeAll(unknownFields().entrySet(), field -> {
            out.writeText(field.getKey());
            out.writeLong(field.getValue());
        });
    }

    public void read(SnapshotReader in) throws IOException {
        in.readEach(() -> own.put(Of.valueOf(in.readText()), in.readLong()));
        in.readEach(() -> own.put(in.readText(), in.readLong()));
    }

    private long total(Object what) {
        long total = own.getOrDefault(what, 0L);
        for (Followed each : followed) {
            total += each.what().equals(what) ? each.count().getAsLong() - each.start() : 0;
        }
        return total;
    }
}
