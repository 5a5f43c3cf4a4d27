package io.meerkat.bus;

/**
 * A message's identity, which it keeps when it is sent again.
 *
 * @param publisher random, and new each time that a bus is opened
 * @param sequence grows with each message of that publisher; negative for a probe
 */
public record MessageId(long publisher, long sequence, long sentAtMillis) {
    private static final int RADIX = Character.MAX_RADIX;

    /** Reads what {@link #text()} wrote, or throws {@link IllegalArgumentException}. */
    public static MessageId parse(String text) {
        String[] parts = text.split("\\.", -1);
        if (parts.length != 3) {
            throw new IllegalArgumentException("a message stamp has three parts, not " + parts.length);
        }
        return new MessageId(
                Long.parseLong(parts[0], RADIX), Long.parseLong(parts[1], RADIX), Long.parseLong(parts[2], RADIX));
    }

    /** A probe is the bus's own message. It has no body, and no listener gets it. */
    public boolean isProbe() {
        return sequence < 0;
    }

    public String text() {
        return Long.toString(publisher, RADIX)
                + '.'
                + Long.toString(sequence, RADIX)
                + '.'
                + Long.toString(sentAtMillis, RADIX);
    }
}
