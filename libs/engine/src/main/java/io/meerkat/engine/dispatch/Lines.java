package io.meerkat.engine.dispatch;

import io.meerkat.engine.rule.Troubles;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.model.message.Stamp;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Which subscriptions are down, and which inputs reject all they get. An input that no receiver names any more has been deleted, and is forgotten. */
final class Lines {
    /** Longer than a receiver may go between ticks, so a holder that is this quiet has gone. */
    private static final long PATIENCE = Stamp.LONGEST_PAUSE.toMillis() * 3 / 5;

    private static final long FORGET_AFTER = 2 * Stamp.LONGEST_PAUSE.toMillis();

    /** Twice as many as a site can define. */
    private static final int MOST = 20_000;

    /** Who last said that an input rejects all it gets, and when. */
    private record Rejection(String receiver, long at) {}

    /** Stands for the input of an expected key that has never sent anything, which could be any. No input can have its name. */
    final Line any = new Line("*");

    private final Troubles troubles;
    private final Map<String, Rejection> rejections = new TreeMap<>();
    private final Map<String, Line> lines = new LinkedHashMap<>();

    /** Stands while the whole site is deaf, since every key's deadlines move by that already. */
    private long listened;

    Lines(Troubles troubles) {
        this.troubles = troubles;
    }

    /** {@link Line#NONE} for an input that has no subscription. */
    Line find(@Nullable String input) {
        return input == null ? Line.NONE : input.equals(any.input) ? any : lines.getOrDefault(input, Line.NONE);
    }

    /**
     * Returns whether a line has gone down, come back or been forgotten, so that its keys must be seen to.
     *
     * @param millis listened since the last call
     * @param afterGap nobody was listening just before, so nobody can have kept a connection
     */
    boolean pass(long millis, boolean afterGap, @Nullable Stamp stamp) {
        listened += millis;
        any.unheard += any.down ? millis : 0;
        boolean changed = false;
        for (Iterator<Line> each = lines.values().iterator(); each.hasNext(); ) {
            Line line = each.next();
            line.unheard += line.down ? millis : 0;
            if (listened - line.namedAt > FORGET_AFTER) {
                each.remove();
                troubles.end(Troubles.Kind.INPUT_DOWN, line.input);
                changed = true;
            }
        }
        if (stamp != null) {
            changed |= noteConnections(stamp, afterGap);
            noteRejections(stamp);
        }
        if (changed) {
            review();
        }
        return changed;
    }

    private boolean noteConnections(Stamp stamp, boolean afterGap) {
        boolean changed = false;
        for (String input : stamp.inputs()) {
            Line line = named(input);
            changed |= line.down;
            line.down = false;
            line.holder = stamp.receiver();
            line.heardAt = listened;
        }
        for (String input : stamp.awaited()) {
            Line line = named(input);
            boolean lost = afterGap || line.holder.equals(stamp.receiver()) || listened - line.heardAt > PATIENCE;
            if (lost && !line.down) {
                line.down = true;
                changed = true;
                line.unheard += listened - line.heardAt;
            }
        }
        return changed;
    }

    private void noteRejections(Stamp stamp) {
        stamp.rejecting().forEach((input, reason) -> {
            rejections.put(input, new Rejection(stamp.receiver(), listened));
            troubles.begin(
                    Troubles.Kind.INPUT_REJECTS,
                    input,
                    () -> "the input '" + input + "' rejects all that it gets: " + reason);
        });
        rejections.entrySet().removeIf(entry -> {
            boolean over = entry.getValue().receiver().equals(stamp.receiver())
                    ? !stamp.rejecting().containsKey(entry.getKey())
                    : listened - entry.getValue().at() > FORGET_AFTER;
            if (over) {
                troubles.end(Troubles.Kind.INPUT_REJECTS, entry.getKey());
            }
            return over;
        });
    }

    private void review() {
        any.down = false;
        for (Line line : lines.values()) {
            if (line.down) {
                any.shown = any.down ? any.shown : line.input;
                any.down = true;
                troubles.begin(
                        Troubles.Kind.INPUT_DOWN,
                        line.input,
                        () -> "the input '" + line.input + "' is down, so its readings do not arrive");
            } else {
                troubles.end(Troubles.Kind.INPUT_DOWN, line.input);
            }
        }
    }

    private Line named(String input) {
        Line line = lines.get(input);
        if (line == null) {
            line = new Line(input);
            line.heardAt = listened;
            if (lines.size() < MOST) {
                lines.put(input, line);
            }
        }
        line.namedAt = listened;
        return line;
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeLong(listened);
        out.writeAll(lines.values(), line -> {
            out.writeText(line.input);
            out.writeText(line.holder);
            out.writeBoolean(line.down);
            out.writeLong(line.unheard);
            out.writeLong(line.heardAt);
            out.writeLong(line.namedAt);
        });
    }

    void read(SnapshotReader in) throws IOException {
        listened = in.readLong();
        in.readEach(() -> {
            Line line = new Line(in.readText());
            line.holder = in.readText();
            line.down = in.readBoolean();
            line.unheard = in.readLong();
            line.heardAt = in.readLong();
            line.namedAt = in.readLong();
            lines.put(line.input, line);
        });
        review();
    }

    /** What format 1 lacks. */
    void writeRejections(SnapshotWriter out) throws IOException {
        out.writeLong(any.unheard);
        out.writeAll(rejections.entrySet(), entry -> {
            out.writeText(entry.getKey());
            out.writeText(entry.getValue().receiver());
            out.writeLong(entry.getValue().at());
        });
    }

    void readRejections(SnapshotReader in) throws IOException {
        any.unheard = in.readLong();
        in.readEach(() -> rejections.put(in.readText(), new Rejection(in.readText(), in.readLong())));
    }
}
