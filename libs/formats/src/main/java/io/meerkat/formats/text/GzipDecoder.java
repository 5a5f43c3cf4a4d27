package io.meerkat.formats.text;

import io.meerkat.formats.Limits;
import io.meerkat.formats.UnreadableException;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** Decompresses gzip up to a limit, and reports damage as bad input. */
final class GzipDecoder extends InputStream {
    private final InputStream compressed;
    private final Limits limits;
    private @Nullable InputStream inflated;
    private long total;

    GzipDecoder(InputStream compressed, Limits limits) {
        this.limits = limits;
        this.compressed = new FilterInputStream(compressed) {
            // GZIPInputStream looks for a further member only if bytes are available, and a slow pipe has none.
            @Override
            public int available() {
                return 1;
            }
        };
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        try {
            if (inflated == null) {
                inflated = new GZIPInputStream(compressed, 8192);
            }
            int count = inflated.read(into, offset, length);
            total += Math.max(count, 0);
            if (total > limits.inflatedBytes()) {
                throw limits.inflatesTooFar();
            }
            return count;
        } catch (ZipException | EOFException e) {
            throw new UnreadableException("", "the gzip data is damaged or cut short");
        }
    }

    /** Frees the inflater's native memory. */
    @Override
    public void close() throws IOException {
        if (inflated != null) {
            inflated.close();
        }
    }
}
