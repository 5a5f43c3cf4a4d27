package io.meerkat.formats;

import io.meerkat.model.Problem;
import io.meerkat.model.value.Values;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How much a reader takes before it throws a {@link LimitExceededException}.
 *
 * @param eventBytes the size of one event, as compact JSON in UTF-8
 * @param nesting how deep objects and lists may lie within each other in one event or document
 * @param inflatedBytes the size of gzip data once decompressed. The size of what arrives is the caller's to limit.
 * @param memoryBytes roughly how much memory a request's events, or a whole document, may take once decoded
 */
public record Limits(int eventBytes, int nesting, long inflatedBytes, long memoryBytes) {
    /** For requests. */
    public static final Limits DEFAULT = new Limits(64 << 10, 32, 16 << 20, Long.MAX_VALUE);

    /** For files, which may be of any size. One event is still bounded, so that a stray quote cannot fill the heap. */
    public static final Limits FILES = new Limits(16 << 20, 32, Long.MAX_VALUE, Long.MAX_VALUE);

    private static final int LONGEST_DOUBLE = 40;

    public Limits {
        if (eventBytes < 1 || nesting < 1 || inflatedBytes < 1 || memoryBytes < 1) {
            throw new IllegalArgumentException("every limit must be at least 1");
        }
    }

    public Limits withMemoryAtMost(long bytes) {
        return new Limits(eventBytes, nesting, inflatedBytes, Math.min(memoryBytes, bytes));
    }

    /** Refuses an event that is too large or too deep. */
    public void check(@Nullable Object event) {
        if (size(event, 1, /* roughly= */ true) > eventBytes && size(event, 1, /* roughly= */ false) > eventBytes) {
            throw eventTooLarge();
        }
    }

    public LimitExceededException eventTooLarge() {
        return exceeded("event-size", "an event is larger than " + spell(eventBytes));
    }

    public LimitExceededException tooDeep() {
        return exceeded("nesting", "objects and lists are nested more than " + nesting + " deep");
    }

    public LimitExceededException inflatesTooFar() {
        return exceeded("request-size", "the data is larger than " + spell(inflatedBytes) + " after decompression");
    }

    /** The advice says how to stay under the limit. */
    public LimitExceededException tooMuchMemory(String advice) {
        return exceeded(
                "request-memory", "once decoded, the data would take more than " + spell(memoryBytes) + "; " + advice);
    }

    /** The longest text that a reader holds in one piece, for which its buffers take several times as much. */
    public int longestText() {
        return (int) Math.max(eventBytes, Math.min(FILES.eventBytes, memoryBytes / 16));
    }

    private static LimitExceededException exceeded(String limit, String cause) {
        return new LimitExceededException(limit, Problem.of(cause + " (the " + limit + " limit)"));
    }

    /** Returns a value's size as JSON. The rough size is never less than the exact one, and is far cheaper to find. */
    private long size(@Nullable Object value, int depth, boolean roughly) {
        if (value instanceof String text) {
            return 2 + (roughly ? 3L * text.length() : utf8Length(text));
        }
        if (roughly && value instanceof Double) {
            return LONGEST_DOUBLE;
        }
        if (value instanceof NamedValues record && depth <= nesting) {
            long size = 1;
            for (int slot = 0; slot < record.size(); slot++) {
                size += propertySize(record.names().get(slot), record.valueAt(slot), depth, roughly);
            }
            return size;
        }
        if (value instanceof Number || !(value instanceof Map || value instanceof List)) {
            return value == null ? "null".length() : Values.display(value).length();
        }
        if (depth > nesting) {
            throw tooDeep();
        }
        long size = 1;
        if (value instanceof Map<?, ?> object) {
            for (Map.Entry<?, ?> property : object.entrySet()) {
                size += propertySize(property.getKey(), property.getValue(), depth, roughly);
            }
        } else {
            for (Object item : (List<?>) value) {
                size += size(item, depth + 1, roughly) + 1;
            }
        }
        return size;
    }

    private long propertySize(@Nullable Object name, @Nullable Object value, int depth, boolean roughly) {
        return size(name, depth, roughly) + size(value, depth + 1, roughly) + 2;
    }

    private static long utf8Length(String text) {
        long length = text.length();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c >= 0x80) {
                length += c < 0x800 || Character.isSurrogate(c) ? 1 : 2;
            }
        }
        return length;
    }

    private static String spell(long bytes) {
        if (bytes % (1 << 20) == 0) {
            return (bytes >> 20) + " MiB";
        }
        return bytes % (1 << 10) == 0 ? (bytes >> 10) + " KiB" : bytes + " bytes";
    }
}
