package io.meerkat.formats.text;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/**
 * Decodes bytes, and throws at those that do not fit the charset. Unlike the JDK's reader, it first gives every character
 * before them, so that their line is known, and its buffer is no larger than a read, since most messages are tiny.
 */
final class StrictDecoder extends Reader {
    private static final int MOST_BYTES = 8192;

    /** More than the longest character of any charset, with its escape sequence. */
    private static final int LEAST_BYTES = 64;

    private final InputStream source;
    private final CharsetDecoder decoder;
    private ByteBuffer bytes = ByteBuffer.allocate(0);
    private boolean drained;
    private boolean flushed;

    StrictDecoder(InputStream source, Charset charset) {
        this.source = source;
        this.decoder = charset.newDecoder();
    }

    /** There must be room for two characters, as a surrogate pair cannot be split. */
    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        CharBuffer out = CharBuffer.wrap(into, offset, length);
        while (!flushed && out.position() == offset) {
            CoderResult result = decoder.decode(bytes, out, drained);
            if (out.position() > offset) {
                break;
            } else if (!result.isUnderflow()) {
                result.throwException();
            } else if (drained) {
                flushed = decoder.flush(out).isUnderflow();
            } else {
                fill(Math.min(MOST_BYTES, Math.max(LEAST_BYTES, length)));
            }
        }
        return out.position() > offset ? out.position() - offset : -1;
    }

    private void fill(int wanted) throws IOException {
        bytes = bytes.capacity() < wanted ? ByteBuffer.allocate(wanted).put(bytes) : bytes.compact();
        int count = source.read(bytes.array(), bytes.position(), bytes.remaining());
        drained = count < 0;
        bytes.position(bytes.position() + Math.max(0, count)).flip();
    }

    @Override
    public void close() throws IOException {
        source.close();
    }
}
