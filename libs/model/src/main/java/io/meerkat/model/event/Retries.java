package io.meerkat.model.event;

import io.meerkat.model.Digest;
import io.meerkat.model.value.Values;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Recognises an event that was sent again: one with an id whose type, source, id, device time and data equal those of one
 * received in the last 10 minutes, or 10 seconds if it has no device time. Deterministic, and not thread-safe.
 */
public final class Retries {
    /** Bounds memory at about 16 MiB a window. Past it, the oldest events are forgotten early. */
    private static final int CAPACITY = 200_000;

    private static final long TIMED_WINDOW = Duration.ofMinutes(10).toMillis();
    private static final long UNTIMED_WINDOW = Duration.ofSeconds(10).toMillis();

    /** Fingerprint to the time of arrival, oldest first. */
    private final Map<Long, Long> timed = new LinkedHashMap<>();

    private final Map<Long, Long> untimed = new LinkedHashMap<>();

    /** Remembers the event, and says whether it had been seen. {@code now} must not go backwards. */
    public boolean isRetry(Event event, long now) {
        String id = event.id();
        if (id == null) {
            return false;
        }
        Map<Long, Long> seen = event.hasDeviceTime() ? timed : untimed;
        long horizon = now - (event.hasDeviceTime() ? TIMED_WINDOW : UNTIMED_WINDOW);
        Iterator<Long> arrivals = seen.values().iterator();
        while (arrivals.hasNext() && (arrivals.next() < horizon || seen.size() >= CAPACITY)) {
            arrivals.remove();
        }
        Digest digest =
                new Digest().add(event.type()).add(event.source()).add(id).add(event.deviceTime());
        addValue(digest, event.data().toMap());
        return seen.putIfAbsent(digest.toLong(), now) != null;
    }

    public void writeTo(DataOutputStream out) throws IOException {
        for (Map<Long, Long> seen : List.of(timed, untimed)) {
            out.writeInt(seen.size());
            for (Map.Entry<Long, Long> entry : seen.entrySet()) {
                out.writeLong(entry.getKey());
                out.writeLong(entry.getValue());
            }
        }
    }

    public void readFrom(DataInputStream in) throws IOException {
        for (Map<Long, Long> seen : List.of(timed, untimed)) {
            for (int left = in.readInt(); left > 0; left--) {
                seen.put(in.readLong(), in.readLong());
            }
        }
    }

    /** Properties go in by name, since a sender may write the same data in another order, or 21 as 21.0. */
    private static void addValue(Digest digest, @Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            digest.add(-1).add(map.size());
            new TreeMap<>(map).forEach((name, item) -> addValue(digest.add(String.valueOf(name)), item));
        } else if (value instanceof List<?> list) {
            digest.add(-2).add(list.size());
            list.forEach(item -> addValue(digest, item));
        } else if (value instanceof Number number && Math.abs(number.doubleValue()) < 0x1p53) {
            digest.add(-6).add(Values.format(number.doubleValue()));
        } else {
            digest.add(value == null ? -3 : value instanceof String ? -4 : -5).add(Values.display(value));
        }
    }
}
