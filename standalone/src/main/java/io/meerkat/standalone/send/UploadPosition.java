package io.meerkat.standalone.send;

import io.meerkat.model.BadInputException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How far an upload has come. It prints in the form that {@code --resume} takes.
 *
 * @param upload starts the ids that it gives to events, so that a resumed upload gives the same ones
 * @param total how many events the files have, by which other files are told from them
 */
record UploadPosition(String upload, long accepted, long total) {
    private static final Pattern FORM = Pattern.compile("([0-9a-f]{10})-(\\d{1,18})-of-(\\d{1,18})");

    static UploadPosition start(long total) {
        return new UploadPosition("%010x".formatted(ThreadLocalRandom.current().nextLong(1L << 40)), 0, total);
    }

    static UploadPosition parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches() || Long.parseLong(parts.group(2)) > Long.parseLong(parts.group(3))) {
            throw new BadInputException("--resume", "expected what a failed send printed, found '" + text + "'");
        }
        return new UploadPosition(parts.group(1), Long.parseLong(parts.group(2)), Long.parseLong(parts.group(3)));
    }

    UploadPosition after(int more) {
        return new UploadPosition(upload, accepted + more, total);
    }

    String idOf(long number) {
        return upload + "-" + number;
    }

    @Override
    public String toString() {
        return upload + "-" + accepted + "-of-" + total;
    }
}
