package io.meerkat.engine.alarm;

import io.meerkat.engine.budget.MemoryEstimate;
import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.KeyState;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Where one key is in the life cycle of one rule's alarm. A time of {@link Key#NEVER} means that a stage is not under
 * way.
 */
public final class AlarmState extends KeyState {
    public static final int BYTES = 132;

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
    boolean acknowledged;

    /** The time from which the next reminder is counted. */
    long remindedAt;

    /** The time of the key's last composite event. No later one bears an earlier time. */
    long lastOutput = Key.LONG_AGO;

    /** Counts the raises, so that two alarms that one reading raises at the same instant have different ids. */
    long raises;

    /** The state is kept until this time after a clear, so that {@code lastOutput} and {@code raises} are not lost. */
    long keptUntil = Key.LONG_AGO;

    boolean isActive() {
        return alarmId != null;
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
        return isActive() || holdingSince != Key.NEVER || scheduleClosed;
    }

    @Override
    public void shift(long millis) {
        super.shift(millis);
        raisedAt += millis;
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
        return isActive() ? 40 + SizeEstimates.ofText(alarmId) + SizeEstimates.ofText(message) : 0;
    }

    @Override
    public void write(SnapshotWriter out) throws IOException {
        super.write(out);
        out.writeBoolean(withoutActions);
        out.writeText(alarmId);
        out.writeText(message);
        out.writeBoolean(acknowledged);
        out.writeBoolean(scheduleClosed);
        out.writeLongs(
                keptUntil, holdingSince, clearingSince, scheduleChange, raisedAt, remindedAt, lastOutput, raises);
    }

    @Override
    public void read(SnapshotReader in) throws IOException {
        super.read(in);
        withoutActions = in.readBoolean();
        readFields(in);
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
        acknowledged = in.readBoolean();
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
