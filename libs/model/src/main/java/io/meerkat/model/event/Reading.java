package io.meerkat.model.event;

import io.meerkat.model.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonSerialize;

/**
 * An event as a device or a file gives it, before a receiver has stamped it.
 *
 * @param id the sender's own id, by which a retry is recognised
 * @param time the device's time
 */
@JsonSerialize(using = ReadingJson.Writer.class)
@JsonDeserialize(using = ReadingJson.Reader.class)
public record Reading(
        @Nullable String id,
        String type,
        String source,
        @Nullable Long time,
        Fields data) {
    /** A clock that shows an earlier time has not been set. */
    public static final long EARLIEST_TRUSTED =
            Instant.parse("2000-01-01T00:00:00Z").toEpochMilli();

    /** How far a device's clock may be from the receiver's without anything being amiss. */
    public static final long CLOCK_TOLERANCE = Duration.ofMinutes(5).toMillis();

    public Reading {
        type = Interner.TEXTS.share(type);
        source = Interner.TEXTS.share(source);
        Objects.requireNonNull(data);
    }

    /** Whether only Meerkat itself may give events of this type. */
    public static boolean isReserved(String type) {
        return type.startsWith(CompositeEvent.TYPE_PREFIX) || type.startsWith("meerkat.");
    }

    /**
     * Whether the device's time is before 2000 or more than five minutes ahead. The receiver's time is then used
     * instead.
     */
    public boolean hasWrongClock(long received) {
        return time != null && (time < EARLIEST_TRUSTED || time > received + CLOCK_TOLERANCE);
    }

    /** The device's time, unless it has none or a wrong one. */
    public long timeOr(long received) {
        return time == null || hasWrongClock(received) ? received : time;
    }

    public Reading withTime(@Nullable Long other) {
        return new Reading(id, type, source, other, data);
    }

    /** As event JSON, which can be posted or backtested as it is. */
    public Map<String, @Nullable Object> toDocument() {
        Map<String, @Nullable Object> document = new LinkedHashMap<>();
        document.put("id", id);
        document.put("type", type);
        document.put("source", source);
        document.put("time", time == null ? null : Times.format(time));
        document.put("data", data.toMap());
        document.values().removeIf(Objects::isNull);
        return document;
    }

    public Event stamp(String origin, long sequence, long received) {
        long deviceTime = time == null || hasWrongClock(received) ? Event.NO_TIME : time;
        return new Event(origin, sequence, id, type, source, deviceTime, received, data);
    }
}
