package io.meerkat.messages;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.meerkat.model.BadInputException;
import io.meerkat.model.value.Json;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.exc.InvalidFormatException;

/**
 * Messages as bytes. What a receiver writes is in the format of {@link CompactRecords}. All else is JSON, as the
 * receivers of 0.1.0 also wrote: {@code {"format": 1, "kind": "tick", "body": {…}}}, in that order. Messages outlive
 * releases in the broker, so the kinds below and the names of the records' components must never change.
 */
public final class Wire {
    /** Goes up with each release that adds a format, a kind or a value at which the one before it would stop. */
    public static final int GENERATION = 2;

    private static final int FORMAT = 1;

    private static final byte[] HEAD = ("{\"format\":" + FORMAT + ",\"kind\":\"").getBytes(UTF_8);

    private static final Map<String, Class<? extends Message>> KINDS = Map.ofEntries(
            Map.entry("events", LogRecord.EventBatch.class),
            Map.entry("tick", LogRecord.Tick.class),
            Map.entry("spooled", LogRecord.Spooled.class),
            Map.entry("definition", LogRecord.DefinitionChange.class),
            Map.entry("thresholds", LogRecord.Thresholds.class),
            Map.entry("model-command", LogRecord.ModelCommand.class),
            Map.entry("history", LogRecord.History.class),
            Map.entry("acknowledge", LogRecord.Acknowledge.class),
            Map.entry("mute", LogRecord.Mute.class),
            Map.entry("mute-value", LogRecord.MuteValue.class),
            Map.entry("retire", LogRecord.Retire.class),
            Map.entry("budget", LogRecord.Budget.class),
            Map.entry("outcome", LogRecord.ActionOutcome.class),
            Map.entry("trouble", Trouble.class),
            Map.entry("run", Signal.RunChanged.class),
            Map.entry("finals", Signal.Finals.class),
            Map.entry("cancel", Signal.Cancel.class),
            Map.entry("actions", Signal.Actions.class),
            Map.entry("route-turn", Signal.RouteTurn.class),
            Map.entry("manual-run", Signal.ManualRun.class),
            Map.entry("composite", Message.Composite.class),
            Map.entry("composites", Message.Composites.class),
            Map.entry("sink-defined", SinkMessage.Defined.class),
            Map.entry("sink-progress", SinkMessage.Progress.class),
            Map.entry("audit", AuditEntry.class),
            Map.entry("claim", Message.Claim.class),
            Map.entry("check", LogRecord.Check.class),
            Map.entry("marker", Message.Marker.class));
    private static final Map<Class<?>, String> NAMES =
            KINDS.entrySet().stream().collect(Collectors.toUnmodifiableMap(Map.Entry::getValue, Map.Entry::getKey));

    /** The message was written by a later release. Passing over it would lose it, so its reader must stop. */
    public static final class NewerFormatException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        NewerFormatException(String what) {
            super("a message has " + what + ", which only a later release of Meerkat can read; upgrade this service");
        }
    }

    private record Envelope(int format, String kind, Message body) {}

    private Wire() {}

    public static byte[] encode(Message message) {
        return CompactRecords.isFor(message)
                ? CompactRecords.encode(message)
                : Json.MAPPER.writeValueAsBytes(
                        new Envelope(FORMAT, requireNonNull(NAMES.get(message.getClass())), message));
    }

    /** Encodes a JSON message whose last component is an empty list as if that held the items, which are JSON already. */
    public static byte[] encode(Message empty, List<byte[]> items) {
        byte[] frame = encode(empty);
        int inside = frame.length - "]}}".length();
        if (frame[inside - 1] != '[') {
            throw new IllegalArgumentException(empty + " does not end in an empty list");
        }
        var out = new ByteArrayOutputStream(
                frame.length + items.stream().mapToInt(item -> item.length + 1).sum());
        out.write(frame, 0, inside);
        for (byte[] item : items) {
            if (out.size() > inside) {
                out.write(',');
            }
            out.writeBytes(item);
        }
        out.write(frame, inside, frame.length - inside);
        return out.toByteArray();
    }

    /** Encodes a backlog with these batches added, each of which has been encoded by this release or an earlier one. */
    public static byte[] encodeBacklog(LogRecord.Spooled backlog, List<byte[]> batches) {
        return CompactRecords.encode(
                backlog,
                batches.stream()
                        .map(batch -> CompactRecords.isIn(batch) ? batch : encode(decode(batch)))
                        .toList());
    }

    public static Message decode(byte[] bytes) {
        return decode(bytes, type -> true).orElseThrow();
    }

    /**
     * Decodes a message only if its class is wanted, so that a reader can pass over event batches for almost nothing.
     *
     * @throws BadInputException if the bytes are not a message at all
     */
    public static Optional<Message> decode(byte[] bytes, Predicate<Class<? extends Message>> wanted) {
        return CompactRecords.isIn(bytes) ? CompactRecords.decode(bytes, wanted, true) : decodeJson(bytes, wanted);
    }

    /** Decodes a message if it is one that has a stamp, and may leave its readings out. Throws as {@link #decode} does. */
    public static Optional<LogRecord.Stamped> decodeHead(byte[] bytes) {
        Predicate<Class<? extends Message>> wanted = LogRecord.Stamped.class::isAssignableFrom;
        return (CompactRecords.isIn(bytes) ? CompactRecords.decode(bytes, wanted, false) : decodeJson(bytes, wanted))
                .map(LogRecord.Stamped.class::cast);
    }

    /** A test that every message passes which has a reading of this source or type. It is far faster than decoding. */
    public static Predicate<byte[]> mayName(String name) {
        String compact = new String(ProtoWriter.bytesOf(out -> CompactValues.write(name, out)), ISO_8859_1);
        String json = new String(Json.MAPPER.writeValueAsBytes(name), ISO_8859_1);
        return bytes -> new String(bytes, ISO_8859_1).contains(CompactRecords.isIn(bytes) ? compact : json);
    }

    private static Optional<Message> decodeJson(byte[] bytes, Predicate<Class<? extends Message>> wanted) {
        Class<? extends Message> glimpsed = glimpse(bytes);
        if (glimpsed != null && !wanted.test(glimpsed)) {
            return Optional.empty();
        }
        try (JsonParser in = Json.MAPPER.createParser(bytes)) {
            expect(in.nextToken() == JsonToken.START_OBJECT && "format".equals(in.nextName()));
            int format = in.nextIntValue(0);
            if (format > FORMAT) {
                throw new NewerFormatException("format " + format);
            }
            expect(format == FORMAT && "kind".equals(in.nextName()) && in.nextToken() == JsonToken.VALUE_STRING);
            Class<? extends Message> type = KINDS.get(in.getString());
            if (type == null) {
                throw new NewerFormatException("kind '" + in.getString() + "'");
            }
            expect("body".equals(in.nextName()) && in.nextToken() == JsonToken.START_OBJECT);
            return wanted.test(type) ? Optional.of(Json.MAPPER.readValue(in, type)) : Optional.empty();
        } catch (JacksonException e) {
            if (e instanceof InvalidFormatException invalid
                    && invalid.getTargetType().isEnum()) {
                throw new NewerFormatException("the value '" + invalid.getValue() + "'");
            }
            throw new BadInputException("not a Meerkat message: " + e.getOriginalMessage());
        }
    }

    /**
     * Reads a message's class from its first bytes, if they are exactly as this release writes them. That is all that
     * most readers need of most messages.
     */
    private static @Nullable Class<? extends Message> glimpse(byte[] bytes) {
        if (bytes.length <= HEAD.length || !Arrays.equals(bytes, 0, HEAD.length, HEAD, 0, HEAD.length)) {
            return null;
        }
        int end = HEAD.length;
        while (end < bytes.length && bytes[end] != '"') {
            end++;
        }
        return end == bytes.length ? null : KINDS.get(new String(bytes, HEAD.length, end - HEAD.length, UTF_8));
    }

    private static void expect(boolean holds) {
        if (!holds) {
            throw new BadInputException("not a Meerkat message: expected format, kind and body, in that order");
        }
    }
}
