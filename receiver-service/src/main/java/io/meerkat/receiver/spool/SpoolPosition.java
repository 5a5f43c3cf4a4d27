package io.meerkat.receiver.spool;

import io.meerkat.model.value.Json;
import io.meerkat.storage.NewerFormatException;
import io.meerkat.storage.SnapshotStore;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * How far the spool had got, for the next start. Losing it, or finding an older one, only means that more is sent
 * again.
 *
 * @param bookmark how far the log had been read
 * @param logged the position up to which the spool had been found in the log by then
 * @param lives the ids of the last few processes that used this spool, oldest first
 */
public record SpoolPosition(String bookmark, long logged, List<String> lives) {
    private static final SpoolPosition NONE = new SpoolPosition("", 0, List.of());
    private static final String FILE = "place";
    private static final int FORMAT = 2;

    public static SpoolPosition load(Path folder) {
        Path file = folder.resolve(FILE);
        try {
            byte[] legacy = LegacySpool.placeIn(file);
            return legacy != null
                    ? Json.MAPPER.readValue(legacy, SpoolPosition.class)
                    : new SnapshotStore(folder, FILE).load(in -> read(in, file)).orElse(NONE);
        } catch (NewerFormatException e) {
            throw Spool.fromALaterRelease(e);
        } catch (IOException e) {
            LoggerFactory.getLogger(SpoolPosition.class)
                    .warn("Cannot read {}, so the whole spool is sent again", file, e);
            return NONE;
        }
    }

    private static SpoolPosition read(InputStream in, Path file) throws IOException {
        byte[] header = new byte[LegacySpool.HEADER_BYTES];
        new DataInputStream(in).readFully(header);
        int format = ByteBuffer.wrap(header).getInt(Integer.BYTES);
        if (format > FORMAT) {
            throw new NewerFormatException(file, format, FORMAT);
        }
        return Json.MAPPER.readValue(in, SpoolPosition.class);
    }

    public void save(Path folder) throws IOException {
        new SnapshotStore(folder, FILE).save(out -> {
            // It makes 0.1.0 refuse the folder. That release would overlook the segments, and the events in them.
            out.write(LegacySpool.header(FORMAT));
            out.write(Json.MAPPER.writeValueAsBytes(this));
        });
    }
}
