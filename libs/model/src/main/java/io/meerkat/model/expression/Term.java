package io.meerkat.model.expression;

import io.meerkat.model.value.Values;
import org.jspecify.annotations.Nullable;

/**
 * An expression compiled to a closure. Its value can be read as an object, a number or a truth, so that closures pass
 * the last two without boxing. An unknown value is then null, NaN or {@link Truth#UNKNOWN}.
 */
public interface Term<F extends Frame> {
    @Nullable
    Object value(F frame);

    default double number(F frame) {
        return Values.toNumber(value(frame));
    }

    default Truth truth(F frame) {
        return value(frame) instanceof Boolean flag ? Truth.of(flag) : Truth.UNKNOWN;
    }

    default boolean holds(F frame) {
        return truth(frame) == Truth.TRUE;
    }

    /** A term that gives a number. */
    interface Numeric<F extends Frame> extends Term<F> {
        @Override
        double number(F frame);

        @Override
        default @Nullable Object value(F frame) {
            double number = number(frame);
            return Double.isNaN(number) ? null : number;
        }
    }

    /** A term that gives a truth. */
    interface Logical<F extends Frame> extends Term<F> {
        @Override
        Truth truth(F frame);

        @Override
        default @Nullable Object value(F frame) {
            Truth truth = truth(frame);
            return truth == Truth.UNKNOWN ? null : truth == Truth.TRUE;
        }
    }
}
