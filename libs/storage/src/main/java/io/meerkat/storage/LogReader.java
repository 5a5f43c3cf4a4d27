package io.meerkat.storage;

import io.meerkat.storage.SegmentLog.Damage;
import io.meerkat.storage.SegmentLog.Entry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/** Reads from one segment into the next, while the log adds and removes them. */
final class LogReader implements SegmentLog.Reader {
    private final NavigableMap<Long, Segment> segments;
    private final List<Damage> damage = new ArrayList<>();
    private @Nullable SegmentScanner scanner;
    private long wanted;

    /** How much of {@link #damage} came before the last record that was returned, and so is known to matter. */
    private int settled;

    LogReader(NavigableMap<Long, Segment> segments, long fromOffset) {
        this.segments = segments;
        this.wanted = fromOffset;
    }

    @Override
    public @Nullable Entry next() throws IOException {
        SegmentScanner current = scanner != null ? scanner : moveTo(first());
        while (current != null) {
            // Looked up before the scan, because only a segment that has a successor is known to be complete.
            Segment segment = current.segment;
            Map.Entry<Long, Segment> following = segments.higherEntry(segment.firstOffset);
            Entry entry = current.next(stretch -> note(stretch, segment));
            if (entry == null && following == null) {
                break;
            } else if (entry == null) {
                current = moveTo(following);
            } else if (isWanted(entry)) {
                return entry;
            }
        }
        return null;
    }

    @Override
    public List<Damage> takeDamage() {
        List<Damage> taken = List.copyOf(damage);
        damage.clear();
        settled = 0;
        return taken;
    }

    private boolean isWanted(Entry entry) {
        if (entry.offset() <= wanted) {
            // Whatever was damaged on the way here held nothing that this reader asked for.
            damage.subList(settled, damage.size()).clear();
        }
        if (entry.offset() < wanted) {
            return false;
        }
        settled = damage.size();
        wanted = entry.offset() + 1;
        return true;
    }

    private void note(Damage stretch, Segment segment) {
        // A segment that was removed under the reader is gone, which is no damage.
        if (segments.containsKey(segment.firstOffset)) {
            damage.add(stretch);
        }
    }

    private Map.@Nullable Entry<Long, Segment> first() {
        Map.Entry<Long, Segment> holder = segments.floorEntry(wanted);
        return holder != null ? holder : segments.firstEntry();
    }

    private @Nullable SegmentScanner moveTo(Map.@Nullable Entry<Long, Segment> segment) throws IOException {
        close();
        scanner = segment == null ? null : new SegmentScanner(segment.getValue());
        return scanner;
    }

    @Override
    public void close() throws IOException {
        if (scanner != null) {
            scanner.close();
        }
    }
}
