package io.meerkat.service.recovery;

import io.meerkat.messages.Trouble;
import io.meerkat.replication.trouble.TroubleReporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Raises an alarm when the data folder's disk is nearly full. It does not wait until the disk is full, because in one process
 * the log is on that disk too, and the alarm could then not be published. Not thread-safe.
 */
final class DiskWatch {
    private static final Logger LOG = LoggerFactory.getLogger(DiskWatch.class);
    private static final long NEARLY_FULL_BYTES = 256L << 20;
    private static final int NEARLY_FULL_PERCENT = 5;
    private static final long FULL_BYTES = 1 << 20;
    private static final int PROBE_BYTES = 64 << 10;

    enum Room {
        ENOUGH,
        LITTLE,
        NONE
    }

    private final Path folder;
    private final String key;
    private final TroubleReporter troubles;
    private Room room = Room.ENOUGH;

    DiskWatch(Path folder, String key, TroubleReporter troubles) {
        this.folder = folder;
        this.key = key;
        this.troubles = troubles;
    }

    /** Classifies a disk. One that was short of room needs a quarter more than the limit to recover, so that the alarm does not flap. */
    static Room roomOf(long free, long total, Room before) {
        long limit = Math.min(NEARLY_FULL_BYTES, total / 100 * NEARLY_FULL_PERCENT);
        if (total > 0 && free < FULL_BYTES) {
            return Room.NONE;
        }
        return free < (before == Room.ENOUGH ? limit : limit + limit / 4) ? Room.LITTLE : Room.ENOUGH;
    }

    /**
     * Looks at the disk, and raises or clears the alarm.
     *
     * @param writesFail whether some part of the process cannot write. A trial write then finds a quota or a failing
     *     disk. None is tried otherwise, since an idle site should not wear its SD card.
     */
    Room check(boolean writesFail) {
        Room before = room;
        long free = folder.toFile().getUsableSpace();
        room = roomOf(free, folder.toFile().getTotalSpace(), before);
        String state = (room == Room.NONE ? "is full" : "is nearly full") + ", with " + (free >> 20) + " MiB free";
        if (room != Room.NONE && (writesFail || before == Room.NONE)) {
            try {
                probe();
            } catch (IOException e) {
                room = Room.NONE;
                state = "is full, or failing (" + e.getMessage() + ")";
            }
        }
        if (room != Room.ENOUGH) {
            troubles.begin(Trouble.Kind.DISK_FULL, key, "the disk of " + folder + " " + state + "; make room");
        } else if (before != Room.ENOUGH) {
            troubles.end(Trouble.Kind.DISK_FULL, key);
            LOG.info("The disk of {} has room again", folder);
        }
        return room;
    }

    private void probe() throws IOException {
        Path probe = folder.resolve("probe");
        try {
            Files.write(probe, new byte[PROBE_BYTES]);
        } finally {
            Files.deleteIfExists(probe);
        }
    }
}
