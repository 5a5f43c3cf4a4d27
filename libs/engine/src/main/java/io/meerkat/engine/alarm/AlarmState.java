package io.meerkat.engine.alarm;

import io.meerkat.engine.budget.MemoryEstimate;
import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.KeyState;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.model.event.Acknowledgement;
import io.meerkat.model.event.ExcursionSummary;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one key is in the life cycle of one rule's alarm. A time of {@link Key#NEVER} means that a stage is not under
 * way.
 */
public final class AlarmState extends KeyState {
    public static final int BYTES = 156;

    /** Since when the alarm's condition has held, and since when its clear condition has. */
    long holdingSince = Key.NEVER;

    long clearingSince = Key.NEVER;

    /** When the rule's schedule next opens or closes. */
    long scheduleChange = Key.NEVER;

    /** Whether the schedule is closed, and the condition must be evaluated again when it opens. */
    boolean scheduleClosed;

    /**
     * Whether a change of rule began the hold on values that were sent without actions, and no reading has come since.
     */
    boolean withoutActions;

    /** The id of the alarm. It is null unless the alarm is active. */
    @Nullable
    String alarmId;

    String message = "";
    long raisedAt;
    /** The latest answer to the active alarm. */
    @Nullable
    Acknowledgement acknowledgement;

    /** The rule whose alarm keeps the active alarm quiet. */
    @Nullable
    String inhibitedBy;

    /** The rule that inhibited the active alarm at its raise, for as long as the raise's actions are still owed. */
    @Nullable
    String heldBackBy;

    /** The expression whose worst value {@link Peaks} follows, and that value or else NaN. */
    @Nullable
    String peakOf;

    double peak = Double.NaN;
    boolean peakIsHighest;

    /** The time from which the next reminder is counted. */
    long remindedAt;

    /** The time of the key's last composite event. No later one bears an earlier time. */
    long lastOutput = Key.LONG_AGO;

    /** Counts the raises, so that two alarms that one reading raises at the same instant have different ids. */
    long raises;

    /** The state is kept until this time after a clear, so that {@code lastOutput} and {@code raises} are not lost. */
    long keptUntil = Key.LONG_AGO;

    /** At an overview, the shards that hold the alarm. It is null unless the key is left to the shards. */
    @Nullable
    List<String> holders;

    boolean isActive() {
        return alarmId != null;
    }

    /** Returns what the active alarm has come to, if it clears at {@code lastOutput}. */
    ExcursionSummary excursion() {
        double seconds = (lastOutput - raisedAt) / 1000.0;
        return Double.isNaN(peak)
                ? new ExcursionSummary(seconds, null, null)
                : new ExcursionSummary(seconds, peak, peakOf);
    }

    /** Returns until when the state must be kept once it has no hold and no alarm. */
    long neededUntil() {
        return Math.max(keptUntil, suppressedUntil);
    }

    void releaseRetention() {
        keptUntil = Key.LONG_AGO;
        suppressedUntil = Key.LONG_AGO;
    }

    @Override
    public boolean pinsKey() {
        return isActive() || holdingSince != Key.NEVER || scheduleClosed || holders != null;
    }

    @Override
    public void shift(long millis) {
        super.shift(millis);
        raisedAt += millis;
        ((AlarmHandler) handler()).forgetOrder();
        remindedAt += millis;
        holdingSince = Key.shifted(holdingSince, millis);
        clearingSince = Key.shifted(clearingSince, millis);
        lastOutput = Key.shifted(lastOutput, millis);
        keptUntil = Key.shifted(keptUntil, millis);
    }

    @Override
    public void weigh(MemoryEstimate.Account account) {
        account.add(BYTES + alarmBytes());
    }

    /** Returns the size of its active alarm, with the entry in the handler's map. */
    long alarmBytes() {
        long answer = acknowledgement == null
                ? 0
                : 24 + SizeEstimates.ofText(acknowledgement.by()) + SizeEstimates.ofText(acknowledgement.note());
        return isActive() ? 40 + SizeEstimates.ofText(alarmId) + SizeEstimates.ofText(message) + answer : 0;
    }

    @Override
    public void write(SnapshotWriter out) throws IOException {
        super.write(out);
        out.writeBoolean(withoutActions);
        out.writeText(alarmId);
        out.writeText(message);
        out.writeBoolean(acknowledgement != null);
        out.writeBoolean(scheduleClosed);
        out.writeLongs(
                keptUntil, holdingSince, clearingSince, scheduleChange, raisedAt, remindedAt, lastOutput, raises);
        if (acknowledgement != null) {
            out.writeText(acknowledgement.by());
            out.writeText(acknowledgement.note());
            out.writeText(acknowledgement.verdict());
        }
        out.writeText(inhibitedBy);
        out.writeText(heldBackBy);
        out.writeText(peakOf);
        out.writeDouble(peak);
        out.writeBoolean(peakIsHighest);
        out.writeBoolean(holders != null);
        if (holders != null) {
            out.writeAll(holders, out::writeText);
        }
    }

    @Override
    public void read(SnapshotReader in) throws IOException {
        super.read(in);
        withoutActions = in.readBoolean();
        readFields(in);
        if (acknowledgement != null) {
            acknowledgement = new Acknowledgement(in.readTextOrNull(), in.readTextOrNull(), in.readTextOrNull());
        }
        inhibitedBy = in.readTextOrNull();
        heldBackBy = in.readTextOrNull();
        peakOf = in.readTextOrNull();
        peak = in.readDouble();
        peakIsHighest = in.readBoolean();
        holders = in.readBoolean() ? List.copyOf(in.readList(in::readText)) : null;
    }

    /**
     * Reads a state of format 1, which has the time of its reading in the place of {@code keptUntil}. Returns that
     * time.
     */
    public long readFormat1(SnapshotReader in, long clock) throws IOException {
        readFields(in);
        long readingTime = keptUntil;
        keptUntil = raises > 0 ? clock + AlarmHandler.KEPT_AFTER_CLEAR : Key.LONG_AGO;
        return readingTime;
    }

    private void readFields(SnapshotReader in) throws IOException {
        alarmId = in.readTextOrNull();
        message = in.readText();
        acknowledgement = in.readBoolean() ? Acknowledgement.ANONYMOUS : null;
        scheduleClosed = in.readBoolean();
        keptUntil = in.readLong();
        holdingSince = in.readLong();
        clearingSince = in.readLong();
        scheduleChange = in.readLong();
        raisedAt = in.readLong();
        remindedAt = in.readLong();
        lastOutput = in.readLong();
        raises = in.readLong();
    }
}
