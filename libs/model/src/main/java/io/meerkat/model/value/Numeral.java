package io.meerkat.model.value;

import org.jspecify.annotations.Nullable;

/** A number with the spelling it was sent in, kept when a double would lose it: {@code 21.50}, or a 20-digit id. */
public final class Numeral extends Number {
    private static final long serialVersionUID = 1L;

    private final String text;
    private final double value;

    Numeral(String text, double value) {
        this.text = text;
        this.value = value;
    }

    @Override
    public double doubleValue() {
        return value;
    }

    @Override
    public float floatValue() {
        return (float) value;
    }

    @Override
    public long longValue() {
        return (long) value;
    }

    @Override
    public int intValue() {
        return (int) value;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Numeral numeral && text.equals(numeral.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
