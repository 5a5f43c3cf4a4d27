package io.meerkat.engine.dispatch;

import io.meerkat.engine.rule.Troubles;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.Stamp;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Follows the health of the inputs from the receivers' stamps: which subscriptions are down, which inputs reject all
 * that they get, and whether senders are being slowed. An input that no stamp names any more has been deleted, and is
 * forgotten.
 */
final class InputHealth {
    /** A running receiver ticks more often than this, so one that has not for this long is taken to have gone. */
    private static final long RECEIVER_TIMEOUT = Stamp.LONGEST_PAUSE.toMillis() * 3 / 5;

    private static final long FORGET_AFTER = 2 * Stamp.LONGEST_PAUSE.toMillis();

    /** This is twice as many inputs as a site can define. */
    private static final int MAX_INPUTS = 20_000;

    /** Which receiver last said that an input rejects all that it gets, and when. */
    private record Rejection(String receiver, long at) {}

    /**
     * Represents the unknown input of an expected key that has never sent an event. It has an outage whenever any input
     * has.
     */
    final SubscriptionUptime anyInput = new SubscriptionUptime("*");

    /** Represents HTTP, which has an outage only while senders are being slowed. */
    final SubscriptionUptime http = new SubscriptionUptime("/");

    private final Troubles troubles;
    private final Map<String, Rejection> rejections = new TreeMap<>();
    private final Map<String, SubscriptionUptime> subscriptions = new LinkedHashMap<>();

    /**
     * The time for which receivers have been listening. It does not advance while no receiver is running, because every
     * key's deadlines are already postponed by such gaps.
     */
    private long listeningTime;

    /**
     * When a receiver last said that it slows senders, and why. The reason is null once none has said so for a while.
     */
    private long backpressureAt;

    private @Nullable String backpressureReason;

    InputHealth(Troubles troubles) {
        this.troubles = troubles;
    }

    /** Returns an input's uptime, which is {@link #http} for an input that has no subscription. */
    SubscriptionUptime find(String input) {
        return input.equals(SubscriptionUptime.NONE.input)
                ? SubscriptionUptime.NONE
                : input.equals(anyInput.input) ? anyInput : subscriptions.getOrDefault(input, http);
    }

    /**
     * Advances time and applies a stamp. Returns whether an input has gone down, come back or been forgotten, in which
     * case its keys must be updated.
     *
     * @param millis the listening time since the last call
     * @param afterGap whether no receiver was running just before, so that none can have kept a connection
     */
    boolean advance(long millis, boolean afterGap, @Nullable Stamp stamp) {
        listeningTime += millis;
        anyInput.advance(millis);
        http.advance(millis);
        boolean changed = false;
        for (Iterator<SubscriptionUptime> each = subscriptions.values().iterator(); each.hasNext(); ) {
            SubscriptionUptime uptime = each.next();
            uptime.advance(millis);
            if (listeningTime - uptime.reportedAt > FORGET_AFTER) {
                each.remove();
                troubles.end(Troubles.Kind.INPUT_DOWN, uptime.input);
                changed = true;
            }
        }
        if (stamp != null) {
            changed |= updateConnections(stamp, afterGap);
            changed |= updateBackpressure(stamp);
            updateRejections(stamp);
        }
        if (changed) {
            updateOutages();
        }
        return changed;
    }

    private boolean updateConnections(Stamp stamp, boolean afterGap) {
        boolean changed = false;
        for (String input : stamp.inputs()) {
            SubscriptionUptime uptime = register(input);
            changed |= uptime.down;
            uptime.down = false;
            uptime.receiver = stamp.receiver();
            uptime.connectedAt = listeningTime;
        }
        for (String input : stamp.awaited()) {
            SubscriptionUptime uptime = register(input);
            boolean lost = afterGap
                    || uptime.receiver.equals(stamp.receiver())
                    || listeningTime - uptime.connectedAt > RECEIVER_TIMEOUT;
            if (lost && !uptime.down) {
                uptime.down = true;
                changed = true;
                uptime.downtime += backpressureReason == null ? listeningTime - uptime.connectedAt : 0;
            }
        }
        return changed;
    }

    private boolean updateBackpressure(Stamp stamp) {
        boolean was = backpressureReason != null;
        if (stamp.slowing() != null) {
            backpressureReason = was ? backpressureReason : stamp.slowing();
            backpressureAt = listeningTime;
        } else if (listeningTime - backpressureAt > RECEIVER_TIMEOUT) {
            backpressureReason = null;
        }
        return was != (backpressureReason != null);
    }

    private void updateRejections(Stamp stamp) {
        stamp.rejecting().forEach((input, reason) -> {
            rejections.put(input, new Rejection(stamp.receiver(), listeningTime));
            troubles.begin(
                    Troubles.Kind.INPUT_REJECTS,
                    input,
                    () -> "the input '" + input + "' rejects all that it gets: " + reason);
        });
        rejections.entrySet().removeIf(entry -> {
            boolean over = entry.getValue().receiver().equals(stamp.receiver())
                    ? !stamp.rejecting().containsKey(entry.getKey())
                    : listeningTime - entry.getValue().at() > FORGET_AFTER;
            if (over) {
                troubles.end(Troubles.Kind.INPUT_REJECTS, entry.getKey());
            }
            return over;
        });
    }

    private void updateOutages() {
        String why = backpressureReason;
        http.outageReason = why;
        anyInput.outageReason = why;
        for (SubscriptionUptime uptime : subscriptions.values()) {
            String down = "the input '" + uptime.input + "' is not connected";
            uptime.outageReason = uptime.down ? down : why;
            if (uptime.down) {
                anyInput.outageReason = down;
                troubles.begin(Troubles.Kind.INPUT_DOWN, uptime.input, () -> down + ", so its readings do not arrive");
            } else {
                troubles.end(Troubles.Kind.INPUT_DOWN, uptime.input);
            }
        }
        if (why != null) {
            troubles.begin(Troubles.Kind.OVERLOADED, "site", () -> why);
        } else {
            troubles.end(Troubles.Kind.OVERLOADED, "site");
        }
    }

    private SubscriptionUptime register(String input) {
        SubscriptionUptime uptime = subscriptions.get(input);
        if (uptime == null) {
            uptime = new SubscriptionUptime(input);
            uptime.connectedAt = listeningTime;
            uptime.outageReason = backpressureReason;
            if (subscriptions.size() < MAX_INPUTS) {
                subscriptions.put(input, uptime);
            }
        }
        uptime.reportedAt = listeningTime;
        return uptime;
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeLong(listeningTime);
        out.writeAll(subscriptions.values(), uptime -> {
            out.writeText(uptime.input);
            out.writeText(uptime.receiver);
            out.writeBoolean(uptime.down);
            out.writeLong(uptime.downtime);
            out.writeLong(uptime.connectedAt);
            out.writeLong(uptime.reportedAt);
        });
        out.writeLong(anyInput.downtime);
        out.writeLong(http.downtime);
        out.writeLong(backpressureAt);
        out.writeText(backpressureReason);
        out.writeAll(rejections.entrySet(), entry -> {
            out.writeText(entry.getKey());
            out.writeText(entry.getValue().receiver());
            out.writeLong(entry.getValue().at());
        });
    }

    /** Reads the state from a snapshot. Format 1 has only the subscriptions. */
    void read(SnapshotReader in, int format) throws IOException {
        listeningTime = in.readLong();
        in.readEach(() -> {
            SubscriptionUptime uptime = new SubscriptionUptime(in.readText());
            uptime.receiver = in.readText();
            uptime.down = in.readBoolean();
            uptime.downtime = in.readLong();
            uptime.connectedAt = in.readLong();
            uptime.reportedAt = in.readLong();
            subscriptions.put(uptime.input, uptime);
        });
        if (format > 1) {
            anyInput.downtime = in.readLong();
            http.downtime = in.readLong();
            backpressureAt = in.readLong();
            backpressureReason = in.readTextOrNull();
            in.readEach(() -> rejections.put(in.readText(), new Rejection(in.readText(), in.readLong())));
        }
        updateOutages();
    }
}
