package io.meerkat.storage;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A file that an interrupt cannot close. An interrupt does close a channel, so it is then opened again and the call is
 * repeated, which is safe because each call names its position. The thread stays interrupted. Not thread-safe.
 */
final class UninterruptibleFile implements Closeable {
    /** For each thread, the JDK keeps a native buffer as large as its largest transfer. */
    static final int MAX_TRANSFER_BYTES = 256 << 10;

    private interface Call<T> {
        T on(FileChannel channel) throws IOException;
    }

    private final Path path;
    private final OpenOption[] options;
    private @Nullable FileChannel channel;

    /** The file is opened by the first call that needs it. */
    UninterruptibleFile(Path path, OpenOption... options) {
        this.path = path;
        this.options = options;
    }

    /** Returns how many bytes it has read, which is fewer than asked for only at the end of the file. */
    int read(long position, byte[] target, int start, int length) throws IOException {
        int done = 0;
        while (done < length) {
            int from = done;
            int count = call(file -> file.read(slice(target, start + from, length - from), position + from));
            if (count < 0) {
                break;
            }
            done += count;
        }
        return done;
    }

    /** Writes from a position on, without a buffer. Closing the stream leaves the file open. */
    OutputStream writingAt(long position) {
        return new OutputStream() {
            private long next = position;

            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int start, int length) throws IOException {
                for (int done = 0; done < length; ) {
                    int from = done;
                    int count = call(file -> file.write(slice(bytes, start + from, length - from), next));
                    done += count;
                    next += count;
                }
            }
        };
    }

    void truncate(long size) throws IOException {
        call(file -> file.truncate(size));
    }

    void flush() throws IOException {
        call(file -> {
            file.force(true);
            return file;
        });
    }

    private static ByteBuffer slice(byte[] bytes, int start, int length) {
        return ByteBuffer.wrap(bytes, start, Math.min(length, MAX_TRANSFER_BYTES));
    }

    private <T> T call(Call<T> call) throws IOException {
        boolean interrupted = false;
        try {
            while (true) {
                interrupted |= Thread.interrupted();
                if (channel == null || !channel.isOpen()) {
                    channel = FileChannel.open(path, options);
                }
                try {
                    return call.on(channel);
                } catch (ClosedByInterruptException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public void close() throws IOException {
        if (channel != null) {
            channel.close();
        }
    }
}
