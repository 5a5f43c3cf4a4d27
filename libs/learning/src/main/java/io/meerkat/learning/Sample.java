package io.meerkat.learning;

import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.value.Values;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One reading's features.
 *
 * @param tag a non-negative hash of what makes it this reading; it is stored, so its formula must not change
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and made once for every event.
record Sample(long time, int tag, double[] values) {
    /** Null if a feature is missing or is not a number. */
    static @Nullable Sample of(Event event, List<FieldPath> features) {
        double[] values = new double[features.size()];
        long hash = mix(mix(event.time()) + event.source().hashCode());
        for (int feature = 0; feature < values.length; feature++) {
            values[feature] = Values.toNumber(features.get(feature).read(event)) + 0.0;
            if (Double.isNaN(values[feature])) {
                return null;
            }
            hash = mix(hash + Double.doubleToLongBits(values[feature]));
        }
        // A whole batch shares its time of arrival, so equal values in it are still different readings.
        hash = event.hasDeviceTime() ? hash : mix(hash + event.sequence());
        return new Sample(event.time(), (int) (hash >>> 33), values);
    }

    private static long mix(long value) {
        long mixed = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 29)) * 0x9E3779B97F4A7C15L;
        return mixed ^ (mixed >>> 32);
    }
}
