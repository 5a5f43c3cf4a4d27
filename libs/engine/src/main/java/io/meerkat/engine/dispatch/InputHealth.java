package io.meerkat.engine.dispatch;

import io.meerkat.engine.rule.Troubles;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.messages.Stamp;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Which subscriptions are down, which inputs reject all they get, and whether senders are being slowed. An input
 * that no receiver names any more has been deleted, and is forgotten.
 */
final class InputHealth {
    /** Longer than a receiver may go between ticks, so a holder that is this quiet has gone. */
    private static final long PATIENCE = Stamp.LONGEST_PAUSE.toMillis() * 3 / 5;

    private static final long FORGET_AFTER = 2 * Stamp.LONGEST_PAUSE.toMillis();

    /** Twice as many as a site can define. */
    private static final int MOST = 20_000;

    /** Who last said that an input rejects all it gets, and when. */
    private record Rejection(String receiver, long at) {}

    /** Stands for the input of an expected key that has never sent anything, which could be any. No input can have its name. */
    final SubscriptionUptime any = new SubscriptionUptime("*");

    /** Stands for HTTP, which is heard unless senders are being slowed. */
    final SubscriptionUptime posted = new SubscriptionUptime("/");

    private final Troubles troubles;
    private final Map<String, Rejection> rejections = new TreeMap<>();
    private final Map<String, SubscriptionUptime> lines = new LinkedHashMap<>();

    /** Stands while the whole site is deaf, since every key's deadlines move by that already. */
    private long listened;

    /** When a receiver last said that it slows senders, and why. Null once none has for a while. */
    private long slowedAt;

    private @Nullable String slowing;

    InputHealth(Troubles troubles) {
        this.troubles = troubles;
    }

    /** {@link #posted} for an input that has no subscription. */
    SubscriptionUptime find(String input) {
        return input.equals(SubscriptionUptime.NONE.input)
                ? SubscriptionUptime.NONE
                : input.equals(any.input) ? any : lines.getOrDefault(input, posted);
    }

    /**
     * Returns whether a line has gone down, come back or been forgotten, so that its keys must be seen to.
     *
     * @param millis listened since the last call
     * @param afterGap nobody was listening just before, so nobody can have kept a connection
     */
    boolean pass(long millis, boolean afterGap, @Nullable Stamp stamp) {
        listened += millis;
        any.pass(millis);
        posted.pass(millis);
        boolean changed = false;
        for (Iterator<SubscriptionUptime> each = lines.values().iterator(); each.hasNext(); ) {
            SubscriptionUptime line = each.next();
            line.pass(millis);
            if (listened - line.namedAt > FORGET_AFTER) {
                each.remove();
                troubles.end(Troubles.Kind.INPUT_DOWN, line.input);
                changed = true;
            }
        }
        if (stamp != null) {
            changed |= noteConnections(stamp, afterGap);
            changed |= noteSlowing(stamp);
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
            SubscriptionUptime line = named(input);
            changed |= line.down;
            line.down = false;
            line.holder = stamp.receiver();
            line.heardAt = listened;
        }
        for (String input : stamp.awaited()) {
            SubscriptionUptime line = named(input);
            boolean lost = afterGap || line.holder.equals(stamp.receiver()) || listened - line.heardAt > PATIENCE;
            if (lost && !line.down) {
                line.down = true;
                changed = true;
                line.unheard += slowing == null ? listened - line.heardAt : 0;
            }
        }
        return changed;
    }

    private boolean noteSlowing(Stamp stamp) {
        boolean was = slowing != null;
        if (stamp.slowing() != null) {
            slowing = was ? slowing : stamp.slowing();
            slowedAt = listened;
        } else if (listened - slowedAt > PATIENCE) {
            slowing = null;
        }
        return was != (slowing != null);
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
        String why = slowing;
        posted.whyUnheard = why;
        any.whyUnheard = why;
        for (SubscriptionUptime line : lines.values()) {
            String down = "the input '" + line.input + "' is not connected";
            line.whyUnheard = line.down ? down : why;
            if (line.down) {
                any.whyUnheard = down;
                troubles.begin(Troubles.Kind.INPUT_DOWN, line.input, () -> down + ", so its readings do not arrive");
            } else {
                troubles.end(Troubles.Kind.INPUT_DOWN, line.input);
            }
        }
        if (why != null) {
            troubles.begin(Troubles.Kind.OVERLOADED, "site", () -> why);
        } else {
            troubles.end(Troubles.Kind.OVERLOADED, "site");
        }
    }

    private SubscriptionUptime named(String input) {
        SubscriptionUptime line = lines.get(input);
        if (line == null) {
            line = new SubscriptionUptime(input);
            line.heardAt = listened;
            line.whyUnheard = slowing;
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
        writeRest(out);
    }

    /** Format 1 has only the subscriptions. */
    void read(SnapshotReader in, int format) throws IOException {
        listened = in.readLong();
        in.readEach(() -> {
            SubscriptionUptime line = new SubscriptionUptime(in.readText());
            line.holder = in.readText();
            line.down = in.readBoolean();
            line.unheard = in.readLong();
            line.heardAt = in.readLong();
            line.namedAt = in.readLong();
            lines.put(line.input, line);
        });
        if (format > 1) {
            readRest(in);
        }
        review();
    }

    private void writeRest(SnapshotWriter out) throws IOException {
        out.writeLong(any.unheard);
        out.writeLong(posted.unheard);
        out.writeLong(slowedAt);
        out.writeText(slowing);
        out.writeAll(rejections.entrySet(), entry -> {
            out.writeText(entry.getKey());
            out.writeText(entry.getValue().receiver());
            out.writeLong(entry.getValue().at());
        });
    }

    private void readRest(SnapshotReader in) throws IOException {
        any.unheard = in.readLong();
        posted.unheard = in.readLong();
        slowedAt = in.readLong();
        slowing = in.readTextOrNull();
        in.readEach(() -> rejections.put(in.readText(), new Rejection(in.readText(), in.readLong())));
    }
}
