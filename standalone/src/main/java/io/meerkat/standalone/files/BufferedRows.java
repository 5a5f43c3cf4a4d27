package io.meerkat.standalone.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.formats.text.Spill;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;

/**
 * Keeps rows of results in a temporary file until they are known to be valid. After {@link #release}, rows are passed
 * on at once.
 */
final class BufferedRows implements AutoCloseable {
    private static final int BUFFER_BYTES = 1 << 16;

    private final Consumer<String[]> target;
    private final long mostBytes;
    private final Spill spill = new Spill();
    private long rows;
    private boolean whole = true;
    private boolean released;

    BufferedRows(Consumer<String[]> target, long mostBytes) {
        this.target = target;
        this.mostBytes = mostBytes;
    }

    /** False once there was no room for a row. */
    boolean isWhole() {
        return whole;
    }

    void add(String[] cells) {
        if (released) {
            target.accept(cells);
        } else if (whole) {
            whole = store(cells) && spill.size() <= mostBytes;
        }
    }

    void release() {
        released = true;
        try (DataInputStream in = spill.read(0, BUFFER_BYTES)) {
            for (long row = 0; row < rows; row++) {
                String[] cells = new String[in.readInt()];
                for (int i = 0; i < cells.length; i++) {
                    cells[i] = new String(in.readNBytes(in.readInt()), UTF_8);
                }
                target.accept(cells);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        spill.close();
    }

    private boolean store(String[] cells) {
        try {
            var out = new DataOutputStream(spill);
            out.writeInt(cells.length);
            for (String cell : cells) {
                byte[] bytes = cell.getBytes(UTF_8);
                out.writeInt(bytes.length);
                out.write(bytes);
            }
            rows++;
            return true;
        } catch (IOException | Spill.FailedException noRoom) {
            return false;
        }
    }
}
