package io.meerkat.model.event;

import io.meerkat.model.value.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonSerialize;

/** An event's data: named plain values, in order. Immutable. */
@JsonSerialize(using = FieldsJson.Writer.class)
@JsonDeserialize(using = FieldsJson.Reader.class)
public abstract sealed class Fields permits PlainFields, LayeredFields, AssessedFields {
    static final Interner<List<String>> LAYOUTS = new Interner<>();

    public static final Fields EMPTY = of(Map.of());

    private final List<String> names;

    Fields(List<String> names) {
        this.names = names;
    }

    public static Fields of(Map<String, ? extends @Nullable Object> data) {
        return of(List.copyOf(data.keySet()), data.values().toArray());
    }

    /** Pairs distinct names with values. Cheapest when the same unmodifiable list of names is passed each time. */
    public static Fields of(List<String> names, @Nullable Object[] values) {
        return ofLayout(layoutOf(names), values);
    }

    /** As {@link #of}, for a reader that has kept what {@link #layoutOf} gave it. */
    public static Fields ofLayout(List<String> layout, @Nullable Object[] values) {
        return new PlainFields(layout, values);
    }

    /** The list of these names that events share. */
    public static List<String> layoutOf(List<String> names) {
        return LAYOUTS.share(List.copyOf(names));
    }

    /** Usually the very same list for events of one shape, so a reader can remember a field's slot. */
    public final List<String> names() {
        return names;
    }

    public @Nullable Object get(String name) {
        int slot = names.indexOf(name);
        return slot < 0 ? null : valueAt(slot);
    }

    public abstract @Nullable Object valueAt(int slot);

    /** True only if every value is a plain number. */
    public abstract boolean isAllNumbers();

    /** Whether the value has fields of its own. */
    public final boolean isObjectAt(int slot) {
        if (!Double.isNaN(numberAt(slot))) {
            return false;
        }
        // Java 17 is slow to find that a value lacks an interface, so the usual case is ruled out first.
        Object value = valueAt(slot);
        return !(value instanceof String) && value instanceof Map;
    }

    /** NaN unless the value is a number or spells one. */
    public abstract double numberAt(int slot);

    /** Equal for equal values in the same order, in every process. Far cheaper than {@link #hashCode}. */
    public abstract int hashOfValues();

    /** The fields that the event came with, without columns and derived fields. */
    public Fields own() {
        return this;
    }

    /** The table that a field is a column of, or null if it is not one. */
    public @Nullable String tableOf(String name) {
        return null;
    }

    public Map<String, @Nullable Object> toMap() {
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            map.put(names.get(i), valueAt(i));
        }
        return map;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return this == other || (other instanceof Fields fields && toMap().equals(fields.toMap()));
    }

    @Override
    public final int hashCode() {
        return toMap().hashCode();
    }

    @Override
    public String toString() {
        return Json.write(toMap());
    }
}
