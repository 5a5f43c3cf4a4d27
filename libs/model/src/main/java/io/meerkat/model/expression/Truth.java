package io.meerkat.model.expression;

import io.meerkat.model.value.Values;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Three-valued logic, as in SQL. */
public enum Truth {
    TRUE,
    FALSE,
    UNKNOWN;

    /** Beyond this, distinct whole numbers can share a double. */
    private static final double EXACT_LIMIT = 0x1p53;

    public static Truth of(boolean value) {
        return value ? TRUE : FALSE;
    }

    /** Texts are equal letter for letter; a number equals a number, or a text, with its value; the rest is unknown. */
    public static Truth ofEquality(@Nullable Object left, @Nullable Object right) {
        if ((left instanceof String && right instanceof String)
                || (left instanceof Boolean && right instanceof Boolean)) {
            return of(left.equals(right));
        }
        double number = Values.toNumber(left);
        Truth equal = Comparison.EQUAL.apply(number, Values.toNumber(right));
        if (equal == TRUE && Math.abs(number) >= EXACT_LIMIT) {
            return of(exactly(left).compareTo(exactly(right)) == 0);
        }
        return equal;
    }

    public Truth not() {
        return this == UNKNOWN ? UNKNOWN : of(this == FALSE);
    }

    private static BigDecimal exactly(@Nullable Object number) {
        return new BigDecimal(Values.display(number).strip());
    }
}
