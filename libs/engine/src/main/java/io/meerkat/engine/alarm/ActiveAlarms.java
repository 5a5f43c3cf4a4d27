package io.meerkat.engine.alarm;

import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.model.event.Severities;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The active alarms of one rule, by id, by age and by the values that their keys have in some fields. An index by values is built
 * when it is first asked for, and again after the tables change, so only rules that take part in an inhibition pay for one.
 */
final class ActiveAlarms {
    private final Rule rule;
    private final Map<String, Key> byId = new HashMap<>();
    private final Map<List<String>, Map<List<String>, Set<String>>> idsByValues = new HashMap<>();

    /** Kept for the alarms that have been listed, since a console lists them all every few seconds. */
    private final Map<String, Map<String, String>> fieldsById = new HashMap<>();

    private long indexedUnder;

    /** Null until the alarms are first listed, so that a backtest does not pay for it. */
    private @Nullable NavigableSet<AlarmPlace> byAge;

    ActiveAlarms(Rule rule) {
        this.rule = rule;
    }

    void add(String id, Key key, long raisedAt) {
        byId.put(id, key);
        if (byAge != null) {
            byAge.add(placeOf(id, raisedAt));
        }
        indexes().forEach((fields, index) -> enter(index, fields, id, key));
    }

    void remove(String id, Key key, long raisedAt) {
        byId.remove(id);
        if (byAge != null) {
            byAge.remove(placeOf(id, raisedAt));
        }
        fieldsById.remove(id);
        indexes()
                .forEach((fields, index) -> rule.valuesOf(key, fields)
                        .ifPresent(values -> index.computeIfPresent(
                                values, (unused, ids) -> ids.remove(id) && ids.isEmpty() ? null : ids)));
    }

    @Nullable
    Key find(String id) {
        return byId.get(id);
    }

    /** Returns the fields and columns of an active alarm's key. */
    Map<String, String> fieldsOf(String id, Key key) {
        dropIfTablesChanged();
        return fieldsById.computeIfAbsent(id, unused -> Map.copyOf(rule.fieldsOf(key)));
    }

    List<String> ids() {
        return List.copyOf(byId.keySet());
    }

    /** Returns the keys, in no particular order. */
    Collection<Key> keys() {
        return byId.values();
    }

    /** Returns the keys, in an order that a snapshot does not change. */
    Stream<Key> inOrder() {
        return new TreeMap<>(byId).values().stream();
    }

    NavigableSet<AlarmPlace> byAge(ToLongFunction<Key> raisedAt) {
        if (byAge == null) {
            byAge = byId.entrySet().stream()
                    .map(alarm -> placeOf(alarm.getKey(), raisedAt.applyAsLong(alarm.getValue())))
                    .collect(Collectors.toCollection(() -> new TreeSet<>(AlarmOrder.AGE)));
        }
        return byAge;
    }

    void forgetOrder() {
        byAge = null;
    }

    private AlarmPlace placeOf(String id, long raisedAt) {
        return new AlarmPlace(Severities.rank(rule.definition().output().severity()), raisedAt, id);
    }

    /** Returns the ids of the alarms whose keys have these values in these fields. */
    Set<String> having(List<String> fields, List<String> values) {
        return fields.isEmpty()
                ? byId.keySet()
                : indexes().computeIfAbsent(fields, this::index).getOrDefault(values, Set.of());
    }

    private Map<List<String>, Map<List<String>, Set<String>>> indexes() {
        dropIfTablesChanged();
        return idsByValues;
    }

    private void dropIfTablesChanged() {
        if (indexedUnder != rule.context().enrichmentChanges()) {
            indexedUnder = rule.context().enrichmentChanges();
            idsByValues.clear();
            fieldsById.clear();
        }
    }

    private Map<List<String>, Set<String>> index(List<String> fields) {
        Map<List<String>, Set<String>> index = new HashMap<>();
        byId.forEach((id, key) -> enter(index, fields, id, key));
        return index;
    }

    private void enter(Map<List<String>, Set<String>> index, List<String> fields, String id, Key key) {
        rule.valuesOf(key, fields)
                .ifPresent(values ->
                        index.computeIfAbsent(values, unused -> new HashSet<>()).add(id));
    }
}
