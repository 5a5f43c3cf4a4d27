package io.meerkat.formats.text;

import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A buffer of bytes that keeps its last mebibyte in memory and the rest in a temporary file. That file is unlinked as
 * soon as it is open, so not even a killed process leaves it behind.
 */
public final class Spill extends OutputStream {
    /** The temporary folder cannot be used. It is the machine's fault, and not the data's. */
    public static final class FailedException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        FailedException(IOException cause) {
            super(
                    "cannot use a temporary file in " + System.getProperty("java.io.tmpdir") + ": " + cause.getMessage()
                            + "; make room, or name another folder with -Djava.io.tmpdir",
                    cause);
        }
    }

    private static final int IN_MEMORY = 1 << 20;

    private byte[] tail = new byte[0];
    private int filled;
    private long inFile;
    private @Nullable FileChannel file;

    public long size() {
        return inFile + filled;
    }

    @Override
    public void write(int b) {
        makeRoom(1);
        tail[filled++] = (byte) b;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        makeRoom(length);
        System.arraycopy(bytes, offset, tail, filled, length);
        filled += length;
    }

    /** Replaces what one earlier call wrote. */
    public void overwrite(long position, byte[] bytes) {
        if (position >= inFile) {
            System.arraycopy(bytes, 0, tail, (int) (position - inFile), bytes.length);
        } else {
            store(ByteBuffer.wrap(bytes), position);
        }
    }

    /** Reads on from a position. Several readers may be open at once. */
    public DataInputStream read(long from, int bufferBytes) {
        InputStream bytes = new InputStream() {
            private long position = from;

            @Override
            public int read() {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] into, int offset, int length) {
                int count = position < size() ? load(ByteBuffer.wrap(into, offset, length), position) : -1;
                position += Math.max(0, count);
                return count;
            }
        };
        return new DataInputStream(new BufferedInputStream(bytes, (int) Math.min(bufferBytes, size() - from + 1)));
    }

    /** Forgets everything. More may be written afterwards. */
    @Override
    public void close() {
        filled = 0;
        inFile = 0;
        try {
            if (file != null) {
                file.close();
                file = null;
            }
        } catch (IOException e) {
            throw new FailedException(e);
        }
    }

    private void makeRoom(int length) {
        if (filled + length > IN_MEMORY && filled > 0) {
            store(ByteBuffer.wrap(tail, 0, filled), inFile);
            inFile += filled;
            filled = 0;
        }
        if (filled + length > tail.length) {
            tail = Arrays.copyOf(tail, Math.max(filled + length, Math.min(IN_MEMORY, 2 * tail.length + 256)));
        }
    }

    private void store(ByteBuffer bytes, long position) {
        try {
            if (file == null) {
                file = FileChannel.open(
                        Files.createTempFile("meerkat-", ".tmp"),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            while (bytes.hasRemaining()) {
                file.write(bytes, position + bytes.position());
            }
        } catch (IOException e) {
            throw new FailedException(e);
        }
    }

    private int load(ByteBuffer into, long position) {
        if (position >= inFile) {
            int count = (int) Math.min(into.remaining(), size() - position);
            into.put(tail, (int) (position - inFile), count);
            return count;
        }
        try {
            return requireNonNull(file).read(into, position);
        } catch (IOException e) {
            throw new FailedException(e);
        }
    }
}
