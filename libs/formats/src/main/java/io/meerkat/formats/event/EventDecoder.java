package io.meerkat.formats.event;

import io.meerkat.formats.BadRows;
import io.meerkat.formats.Limits;
import io.meerkat.formats.NamedValues;
import io.meerkat.formats.ReadingsMeter;
import io.meerkat.formats.document.Documents;
import io.meerkat.formats.document.Item;
import io.meerkat.formats.document.JsonReader;
import io.meerkat.formats.document.LineIndex;
import io.meerkat.formats.text.Errors;
import io.meerkat.formats.text.Text;
import io.meerkat.formats.time.TimeParser;
import io.meerkat.formats.time.WrittenTime;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Suggestions;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Node;
import io.meerkat.model.value.Values;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads Meerkat's own events: one, a list or JSON Lines, each flat or in the form of a CloudEvent. YAML is read too.
 * Errors name the line, the item of a list and the field.
 */
public final class EventDecoder {

    /** The last three only say how a CloudEvent is encoded. Any other attribute is kept as data. */
    private static final Set<String> ENVELOPE =
            Set.of("id", "type", "source", "time", "data", "specversion", "datacontenttype", "dataschema");

    private static final Set<String> FLAT_ENVELOPE = Set.of("type", "source", "time");

    private static final TimeParser TIMES = new TimeParser(null, null, /* unsetClocks= */ true);

    private EventDecoder() {}

    /** All the events of a body, or an error. An empty list has none; an empty body is an error. */
    public static List<Reading> decode(byte[] body) {
        return decode(body, Limits.DEFAULT);
    }

    public static List<Reading> decode(byte[] body, Limits limits) {
        List<Reading> readings = new ArrayList<>();
        decode(new ByteArrayInputStream(body), limits, LocalEventTimes.inUtc(), readings::add);
        return readings;
    }

    /** Hands over each event as it is read, and returns their number. Those before an error have been handed over. */
    public static long decode(InputStream in, Limits limits, LocalEventTimes local, Consumer<Reading> consumer) {
        try (Text text = Text.open(in, limits)) {
            return decode(text, limits, local, BadRows.refused(), consumer);
        }
    }

    public static long decode(
            Text text, Limits limits, LocalEventTimes local, BadRows badRows, Consumer<Reading> consumer) {
        if (text.isBlank()) {
            throw new BadInputException("expected an event, found nothing");
        }
        long[] count = {0};
        ReadingsMeter meter = new ReadingsMeter(limits);
        Consumer<Item> each = item -> {
            try {
                Reading reading = reading(item.value(), limits, local);
                meter.add(reading);
                consumer.accept(reading);
                count[0]++;
            } catch (BadInputException e) {
                badRows.add(item.locate(e));
            }
        };
        if (Documents.isJson(text) || (badRows.areSkipped() && JsonReader.isLines(text))) {
            JsonReader.items(text, 1, JsonReader.Dialect.EVENTS, limits, badRows, each);
        } else {
            Documents.items(text, limits, LineIndex.ofListItems()).forEach(each);
        }
        return count[0];
    }

    /** Reads one event from plain values. */
    public static Reading reading(@Nullable Object document) {
        return reading(document, Limits.DEFAULT, LocalEventTimes.inUtc());
    }

    public static Reading reading(@Nullable Object document, Limits limits, LocalEventTimes local) {
        if (!(document instanceof Map)) {
            throw new BadInputException(
                    "expected an event, an object with a type and a source, found " + Errors.describe(document));
        }
        Map<String, @Nullable Object> event =
                Base64Data.decoded(Node.root(document).object(), limits);
        limits.check(event);
        String type = ownType(required(event, "type"));
        String source = required(event, "source");
        Long time = time(event.get("time"), local, type, source);
        if (event.get("data") instanceof Map || event.containsKey("specversion")) {
            String id = label(event, "id");
            return new Reading(id.isEmpty() ? null : id, type, source, time, structuredData(event));
        }
        return new Reading(null, type, source, time, NamedValues.of(event).fieldsWithout(FLAT_ENVELOPE));
    }

    /** Refuses the types that only Meerkat may give. */
    public static String ownType(String type) {
        if (Reading.isReserved(type)) {
            throw new BadInputException(
                    "type",
                    Errors.quote(type) + " is reserved: types that start with rule. or meerkat. are Meerkat's own");
        }
        return type;
    }

    private static Fields structuredData(Map<String, @Nullable Object> event) {
        Map<String, @Nullable Object> data = new LinkedHashMap<>();
        Object payload = event.get("data");
        if (payload instanceof Map) {
            data.putAll(Node.root(payload).object());
        } else if (payload != null) {
            data.put("value", payload);
        }
        event.forEach((name, value) -> {
            if (ENVELOPE.contains(name)) {
                return;
            }
            String free = data.containsKey(name) && event.containsKey("specversion") ? "ce_" + name : name;
            if (data.containsKey(free) && !Objects.equals(data.get(free), value)) {
                throw new BadInputException(Errors.printable(name), "has one value in data and another beside it");
            }
            data.put(free, value);
        });
        return Fields.of(data);
    }

    private static String required(Map<String, @Nullable Object> event, String name) {
        String text = label(event, name);
        if (!text.isBlank()) {
            return text;
        }
        if (event.containsKey(name)) {
            throw new BadInputException(name, "must not be empty");
        }
        List<String> others = event.keySet().stream()
                .filter(other -> !ENVELOPE.contains(other))
                .toList();
        String found = Suggestions.hint(name, others).isEmpty()
                ? ""
                : ", and this one has "
                        + Errors.quote(Suggestions.nearest(name, others).orElseThrow());
        throw new BadInputException(name, "missing; every event needs a " + name + found);
    }

    private static String label(Map<String, @Nullable Object> event, String name) {
        Object value = event.get(name);
        if (value instanceof String text) {
            return text;
        }
        if (value != null && !(value instanceof Number)) {
            throw new BadInputException(name, "expected text, found " + Errors.describe(value));
        }
        return Values.display(value);
    }

    private static @Nullable Long time(@Nullable Object value, LocalEventTimes clock, String type, String source) {
        if (value == null) {
            return null;
        }
        // Events have no timeFormat, so a JSON number must stay seconds even in 2033, when its digits can spell a date.
        if (value instanceof Double seconds && seconds >= 2e9 && seconds < 1e10) {
            return Math.round(seconds * 1000);
        }
        WrittenTime time = TIMES.parse(Values.display(value));
        if (time instanceof WrittenTime.Exact exact) {
            return exact.millis();
        }
        if (time instanceof WrittenTime.Local local) {
            return clock.toInstant(local.millis(), type, source);
        }
        throw new BadInputException(
                "time",
                "expected a time like 2026-01-05T10:00:00Z, or seconds or milliseconds since 1970, found "
                        + Errors.describe(value));
    }
}
