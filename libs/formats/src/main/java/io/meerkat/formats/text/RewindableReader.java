package io.meerkat.formats.text;

import java.io.Reader;

/**
 * Text that can go back to the start of a recent line. A stray quote or a cut-off record makes a parser swallow the good
 * lines after it, and this lets a new parser read them. Closing this leaves its source open.
 */
public final class RewindableReader extends Reader {
    private static final int BLOCK = 4096;

    private final Text text;
    private final char[] block = new char[BLOCK];
    private final StringBuilder kept = new StringBuilder();

    /** The earliest line that can be gone back to, and where it starts. */
    private long line;

    private int lineStart;
    private int position;

    public RewindableReader(Text text, long firstLine) {
        this.text = text;
        this.line = firstLine;
    }

    /** Lets go of the lines before this one, which a parser has reached. */
    public void keepFrom(long wanted) {
        for (; line < wanted; line++) {
            while (hasAt(lineStart) && !isLineEnd(kept.charAt(lineStart))) {
                lineStart++;
                dropOld();
            }
            if (hasAt(lineStart) && kept.charAt(lineStart++) == '\r' && hasAt(lineStart)) {
                lineStart += kept.charAt(lineStart) == '\n' ? 1 : 0;
            }
            dropOld();
        }
    }

    /** Makes this line the next to be read. */
    public void resumeAt(long wanted) {
        keepFrom(wanted);
        position = lineStart;
    }

    @Override
    public int read(char[] into, int offset, int length) {
        if (!hasAt(position)) {
            return -1;
        }
        int count = Math.min(length, kept.length() - position);
        kept.getChars(position, position + count, into, offset);
        position += count;
        return count;
    }

    private static boolean isLineEnd(char c) {
        return c == '\n' || c == '\r';
    }

    private void dropOld() {
        if (lineStart > BLOCK && lineStart > kept.length() / 2) {
            kept.delete(0, lineStart);
            position = Math.max(0, position - lineStart);
            lineStart = 0;
        }
    }

    private boolean hasAt(int index) {
        if (index == kept.length()) {
            kept.append(block, 0, Math.max(0, text.read(block, 0, BLOCK)));
        }
        return index < kept.length();
    }

    @Override
    public void close() {}
}
