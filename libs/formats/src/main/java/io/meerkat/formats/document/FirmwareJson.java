package io.meerkat.formats.document;

import java.io.IOException;
import java.io.PushbackReader;
import java.io.Reader;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;

/**
 * Mends what firmware writes outside the strings of its JSON. C's and Arduino's words for a float that is not a number
 * become {@code NaN}, which the parser knows, and NULs become spaces. Every character keeps its line and column.
 * Closing this leaves its source open.
 */
final class FirmwareJson extends Reader {
    private static final Set<String> WORDS = Set.of("nan", "inf", "infinity", "ovf");
    private static final int LONGEST_WORD = "-infinity".length();

    private final PushbackReader text;
    private boolean inString;
    private boolean escaped;

    FirmwareJson(Reader text) {
        this.text = new PushbackReader(text, LONGEST_WORD);
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        int end = offset;
        for (int count = 0; count >= 0 && end < offset + length; end += Math.max(0, count)) {
            count = text.read(into, end, offset + length - end);
        }
        return end == offset ? -1 : mend(into, offset, end, /* full= */ end == offset + length) - offset;
    }

    /** Returns where the mended characters end. A word that may go on past a full buffer is left for the next read. */
    private int mend(char[] chars, int from, int to, boolean full) throws IOException {
        int at = inString ? afterString(chars, from, to) : from;
        while (at < to) {
            char c = chars[at];
            if (c == '"') {
                at = afterString(chars, at + 1, to);
            } else if (isLetter(c) || c == '-' || c == '+') {
                int start = at++;
                while (at < to && isLetter(chars[at])) {
                    at++;
                }
                if (at == to && full && start > from && at - start <= LONGEST_WORD) {
                    text.unread(chars, start, at - start);
                    return start;
                }
                mendWord(chars, start, at);
            } else {
                chars[at++] = c == 0 ? ' ' : c;
            }
        }
        return to;
    }

    /** A line's end also ends a string, so that a stray quote in a comment or a damaged line does no further harm. */
    private int afterString(char[] chars, int from, int to) {
        int at = escaped ? from + 1 : from;
        while (at < to && chars[at] != '"' && chars[at] != '\n') {
            at += chars[at] == '\\' ? 2 : 1;
        }
        escaped = at > to;
        inString = at >= to;
        return at + 1;
    }

    private static void mendWord(char[] chars, int start, int end) {
        int first = isLetter(chars[start]) ? start : start + 1;
        int length = end - first;
        if ((length == "nan".length() || length == "infinity".length())
                && WORDS.contains(new String(chars, first, length).toLowerCase(Locale.ROOT))) {
            Arrays.fill(chars, start, end, ' ');
            "NaN".getChars(0, 3, chars, start);
        }
    }

    private static boolean isLetter(char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    }

    @Override
    public void close() {}
}
