package io.meerkat.web.openapi;

import io.meerkat.model.definition.Definition;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** A valid definition that notes which properties its parser asks for, and can be tried with another value in each. */
final class Specimen {
    /** A property that the parser asked for, such as {@code rule.pattern.where}, whether or not it is there. */
    record Slot(String path, Watched owner, String name) {
        Object value() {
            return owner.getOrDefault(name, null);
        }
    }

    private final List<Watched> objects = new ArrayList<>();
    private final Object document;

    final List<Slot> slots = new ArrayList<>();

    Specimen(Object written) {
        document = watch(written, Node.root(written).get("kind").text());
        Definition.parse(document);
        for (Watched object : objects) {
            object.asked.forEach(name -> slots.add(new Slot(object.path + "." + name, object, name)));
        }
    }

    /** One slot in each object, for a property that no parser knows. */
    List<Slot> misspellings() {
        return objects.stream()
                .map(object -> new Slot(object.path + ".misspelt", object, "misspelt"))
                .toList();
    }

    /** Judges the document with a value in one slot, and puts back what was there. */
    <T> T with(Slot slot, Object value, Function<Object, T> judge) {
        Map<String, Object> before = new LinkedHashMap<>(slot.owner());
        slot.owner().put(slot.name(), value);
        try {
            return judge.apply(document);
        } finally {
            slot.owner().clear();
            slot.owner().putAll(before);
        }
    }

    private Object watch(Object value, String path) {
        if (value instanceof List<?> list) {
            return list.stream().map(item -> watch(item, path)).toList();
        }
        if (!(value instanceof Map)) {
            return value;
        }
        var object = new Watched(path);
        objects.add(object);
        Node.root(value).object().forEach((name, inner) -> object.put(name, watch(inner, path + "." + name)));
        return object;
    }

    @Override
    public String toString() {
        return Json.write(document);
    }

    @SuppressWarnings("serial") // It is never serialized.
    static final class Watched extends LinkedHashMap<String, Object> {
        private final String path;
        private final Set<String> asked = new LinkedHashSet<>();

        Watched(String path) {
            this.path = path;
        }

        @Override
        public Object get(Object name) {
            asked.add((String) name);
            return super.get(name);
        }
    }
}
