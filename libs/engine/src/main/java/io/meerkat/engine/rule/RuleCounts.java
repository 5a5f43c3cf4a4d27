package io.meerkat.engine.rule;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.model.event.FieldPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Counts what one rule has fired, skipped and dropped. The counts carry over from one version of the rule to the next.
 * An event that all the rules of a partition skip is counted once in the partition, and each rule follows that count.
 */
public final class RuleCounts {
    /** What is counted. Snapshots hold the names, so they must not change. */
    public enum Of {
        FIRED,
        LATE,
        WRONG_CLOCK,
        WITHOUT_KEY,
        SUPPRESSED,
        SHED_RUNS,
        SHED_MATCHES,
        SHED_KEYS,
        SHED_VALUES,
        SHED_FOR_BUDGET,
        REFUSED_ALARMS,
        POSTPONED,
        /** Nothing adds to it, but the snapshots of 0.1.0 may hold a count. */
        THROTTLED
    }

    /** A shared count, and its value when the rule began to follow it. {@code what} is an {@link Of} or a field's name. */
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

    /** Returns for each field the number of events in which it was missing or unusable. */
    public Map<String, Long> unknownFields() {
        Map<String, Long> fields = new TreeMap<>();
        Stream.concat(own.keySet().stream(), followed.stream().map(Followed::what))
                .filter(what -> what instanceof String && total(what) > 0)
                .forEach(field -> fields.put((String) field, total(field)));
        return fields;
    }

    /** Takes the shared counts into the rule's own for a new version, and forgets the fields that it does not read. */
    void carryOver(Set<String> fields) {
        followed.forEach(each -> own.merge(each.what(), each.count().getAsLong() - each.start(), Long::sum));
        followed.clear();
        own.keySet().removeIf(what -> what instanceof String && !fields.contains(what));
    }

    public RuleCountsView toView() {
        return new RuleCountsView(
                get(Of.FIRED),
                get(Of.LATE),
                get(Of.WRONG_CLOCK),
                get(Of.WITHOUT_KEY),
                get(Of.SUPPRESSED),
                get(Of.SHED_RUNS),
                get(Of.SHED_MATCHES),
                get(Of.SHED_KEYS),
                get(Of.SHED_VALUES),
                get(Of.SHED_FOR_BUDGET),
                get(Of.REFUSED_ALARMS),
                get(Of.POSTPONED),
                get(Of.THROTTLED),
                unknownFields());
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
