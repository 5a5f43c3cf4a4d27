package io.meerkat.replication.definitions;

import io.meerkat.host.Host;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes revisions that sort in the order of their making, which settles who is right when a log has lost some. */
public final class Revisions {
    private static final int TIME_DIGITS = 12;
    private static final Pattern TIMED = Pattern.compile("[0-9a-f]{" + TIME_DIGITS + "}-.*");

    private Revisions() {}

    /** When it was made, by its maker's clock; 0 if it does not say. */
    public static long timeOf(String revision) {
        return TIMED.matcher(revision).matches() ? HexFormat.fromHexDigitsToLong(revision, 0, TIME_DIGITS) : 0;
    }

    /** One that sorts after those given, however wrong this machine's clock is. */
    static String after(Stream<String> earlier, Host host) {
        long time = earlier.mapToLong(revision -> timeOf(revision) + 1).reduce(Math.max(0, host.wall()), Math::max);
        return HexFormat.of().toHexDigits(time, TIME_DIGITS) + "-" + host.newId();
    }
}
