package io.meerkat.model.event;

import io.meerkat.model.Digest;
import io.meerkat.model.value.Values;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Recognises an event that was sent again: one with an id whose type, source, id, device time and data equal those of one
 * received in the last 10 minutes, or 10 seconds if it has no device time. Deterministic, and not thread-safe.
 */
public final class DuplicateEvents {
    /** Bounds memory at 8 MiB a window. Past it, the oldest events are forgotten early. */
    private static final int CAPACITY = 200_000;

    private static final long TIMED_WINDOW = Duration.ofMinutes(10).toMillis();
    private static final long UNTIMED_WINDOW = Duration.ofSeconds(10).toMillis();

    private final Fingerprints timed = new Fingerprints();

    private final Fingerprints untimed = new Fingerprints();

    /** Remembers the event, and says whether it had been seen. {@code now} must not go backwards. */
    public boolean isRetry(Event event, long now) {
        String id = event.id();
        if (id == null) {
            return false;
        }
        Fingerprints seen = event.hasDeviceTime() ? timed : untimed;
        long horizon = now - (event.hasDeviceTime() ? TIMED_WINDOW : UNTIMED_WINDOW);
        while (seen.size() > 0 && (seen.time(0) < horizon || seen.size() >= CAPACITY)) {
            seen.removeOldest();
        }
        Digest digest =
                new Digest().add(event.type()).add(event.source()).add(id).add(event.deviceTime());
        addValue(digest, event.data().toMap());
        return !seen.add(digest.toLong(), now);
    }

    /** How many events are remembered. */
    public int size() {
        return timed.size() + untimed.size();
    }

    /** Forgets so many events early, from whichever window holds more. */
    public void forgetOldest(long count) {
        for (long left = Math.min(count, size()); left > 0; left--) {
            (timed.size() >= untimed.size() ? timed : untimed).removeOldest();
        }
    }

    public void writeTo(DataOutputStream out) throws IOException {
        for (Fingerprints seen : List.of(timed, untimed)) {
            out.writeInt(seen.size());
            for (int i = 0; i < seen.size(); i++) {
                out.writeLong(seen.hash(i));
                out.writeLong(seen.time(i));
            }
        }
    }

    public void readFrom(DataInputStream in) throws IOException {
        for (Fingerprints seen : List.of(timed, untimed)) {
            for (int left = in.readInt(); left > 0; left--) {
                seen.add(in.readLong(), in.readLong());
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
