package io.meerkat.formats;

import io.meerkat.model.event.Fields;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A record as an unmodifiable map, in order. The records of one body mostly have the same names, and those that do share
 * all that depends on the names alone. A hash table for each would cost more than parsing it. Not thread-safe.
 */
public final class NamedValues extends AbstractMap<String, @Nullable Object> {
    private final Shape shape;
    private final @Nullable Object[] values;

    private NamedValues(Shape shape, @Nullable Object[] values) {
        this.shape = shape;
        this.values = values;
    }

    public static NamedValues of(Map<String, @Nullable Object> map) {
        return map instanceof NamedValues named
                ? named
                : new NamedValues(
                        new Shape(List.copyOf(map.keySet())), map.values().toArray());
    }

    public List<String> names() {
        return shape.names;
    }

    public @Nullable Object valueAt(int slot) {
        return values[slot];
    }

    /** A copy, in order. */
    public @Nullable Object[] toArray() {
        return Arrays.copyOf(values, values.length);
    }

    /** Cheapest when the very same set is left out each time. */
    public Fields fieldsWithout(Set<String> leftOut) {
        Selection selection = shape.without(leftOut);
        @Nullable Object[] kept = new Object[selection.slots.length];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = values[selection.slots[i]];
        }
        return Fields.ofLayout(selection.layout, kept);
    }

    @Override
    public int size() {
        return values.length;
    }

    @Override
    public boolean containsKey(@Nullable Object name) {
        return shape.slotOf(name) >= 0;
    }

    @Override
    public @Nullable Object get(@Nullable Object name) {
        int slot = shape.slotOf(name);
        return slot < 0 ? null : values[slot];
    }

    @Override
    public void forEach(BiConsumer<? super String, ? super @Nullable Object> action) {
        for (int slot = 0; slot < values.length; slot++) {
            action.accept(shape.names.get(slot), values[slot]);
        }
    }

    @Override
    public Set<Entry<String, @Nullable Object>> entrySet() {
        Map<String, @Nullable Object> entries = new LinkedHashMap<>();
        forEach(entries::put);
        return Collections.unmodifiableMap(entries).entrySet();
    }

    /** Distinct names, in order. */
    private static final class Shape {
        final List<String> names;
        private @Nullable Map<String, Integer> slots;
        private @Nullable Selection lastSelection;

        Shape(List<String> names) {
            this.names = names;
        }

        int slotOf(@Nullable Object name) {
            if (slots == null) {
                slots = slotsOf(names);
            }
            Integer slot = slots.get(name);
            return slot == null ? -1 : slot;
        }

        @SuppressWarnings("ReferenceEquality") // An equal set only costs the work again.
        Selection without(Set<String> leftOut) {
            if (lastSelection == null || lastSelection.leftOut != leftOut) {
                lastSelection = new Selection(names, leftOut);
            }
            return lastSelection;
        }
    }

    private static Map<String, Integer> slotsOf(List<String> names) {
        Map<String, Integer> slots = new HashMap<>();
        for (String name : names) {
            slots.put(name, slots.size());
        }
        return slots;
    }

    /** The names that remain when some are left out, and where their values are. */
    private static final class Selection {
        final Set<String> leftOut;
        final List<String> layout;
        final int[] slots;

        Selection(List<String> names, Set<String> leftOut) {
            List<String> kept = new ArrayList<>(names.size());
            int[] found = new int[names.size()];
            for (int slot = 0; slot < found.length; slot++) {
                if (!leftOut.contains(names.get(slot))) {
                    found[kept.size()] = slot;
                    kept.add(names.get(slot));
                }
            }
            this.leftOut = leftOut;
            this.layout = Fields.layoutOf(kept);
            this.slots = Arrays.copyOf(found, kept.size());
        }
    }

    /** Builds one record after another, from {@link #start} to {@link #build}. */
    public static final class Builder {
        /** A gateway's batch may mix a few kinds of device. */
        private static final int SHAPES_KEPT = 8;

        private final List<Shape> recent = new ArrayList<>();
        private String[] names = new String[16];
        private @Nullable Object[] values = new Object[names.length];
        private int size;

        /** A shape that starts with the names so far. They are distinct, because its own are. */
        private @Nullable Shape expected;

        /** The slots of the names so far, once no recent shape starts with them. */
        private @Nullable Map<String, Integer> novel;

        public void start() {
            size = 0;
            novel = null;
        }

        /** Returns false, and adds nothing, if the record already has the name. Otherwise a value must follow. */
        public boolean addName(String name) {
            if (size == names.length) {
                names = Arrays.copyOf(names, 2 * size);
                values = Arrays.copyOf(values, 2 * size);
            }
            names[size] = name;
            if (novel == null
                    && expected != null
                    && size < expected.names.size()
                    && name.equals(expected.names.get(size))) {
                return true;
            }
            if (novel == null) {
                expected = recentShape(size + 1, Integer.MAX_VALUE);
                novel = expected != null ? null : slotsOf(Arrays.asList(names).subList(0, size));
            }
            return novel == null || novel.putIfAbsent(name, size) == null;
        }

        public void addValue(@Nullable Object value) {
            values[size++] = value;
        }

        public NamedValues build() {
            Shape shape = expected != null && expected.names.size() == size ? expected : recentShape(size, size);
            if (shape == null) {
                shape = new Shape(List.of(Arrays.copyOf(names, size)));
                shape.slots = novel;
                if (recent.size() == SHAPES_KEPT) {
                    recent.remove(0);
                }
                recent.add(shape);
            }
            expected = shape;
            @Nullable Object[] own = new Object[size];
            System.arraycopy(values, 0, own, 0, size);
            return new NamedValues(shape, own);
        }

        /** One that starts with so many of the names, and has at most so many. */
        private @Nullable Shape recentShape(int count, int most) {
            for (Shape shape : recent) {
                int same = 0;
                int length = shape.names.size();
                while (same < count && same < length && names[same].equals(shape.names.get(same))) {
                    same++;
                }
                if (same == count && length <= most) {
                    return shape;
                }
            }
            return null;
        }
    }
}
