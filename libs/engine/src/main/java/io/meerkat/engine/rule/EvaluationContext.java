package io.meerkat.engine.rule;

import io.meerkat.engine.budget.BudgetMeter;
import io.meerkat.engine.context.Thresholds;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.Signal;
import io.meerkat.model.event.CompositeEvent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The present as the handlers see it, and the place where they leave their conclusions. */
public final class EvaluationContext {
    /** A composite event that other rules have yet to see, and whose clock its time is on. */
    public record PendingComposite(Decision.Fired fired, boolean onReceiverTime) {}

    /** How many events the traces of one record may name. */
    private static final int MAX_TRACED_EVENTS = 50_000;

    /** How many reminders that key clocks have leapt over are given for one second of the site's time. */
    private static final int MAX_OVERDUE_REMINDERS = 10_000;

    private final Thresholds thresholds = new Thresholds();
    private final BudgetMeter meter = new BudgetMeter();
    private final Troubles troubles = new Troubles(this::now);
    private final List<PendingComposite> fired = new ArrayList<>();
    private final Consumer<Decision> decisions;
    private final Set<String> traced = new HashSet<>();

    private long now;
    private long causedAt;
    private long detectedAt;
    private boolean actionsAllowed = true;
    private long ordinal;
    private long tracedEvents;
    private long cause;
    private long steps;
    private final boolean live;
    private long overdueSecond;
    private int overdueReminders;
    private boolean budgetCheckRequested;

    /** It is not {@code live} in a backtest. */
    public EvaluationContext(Consumer<Decision> decisions, boolean live) {
        this.live = live;
        this.decisions = decisions;
    }

    public BudgetMeter meter() {
        return meter;
    }

    public boolean isLive() {
        return live;
    }

    public Troubles troubles() {
        return troubles;
    }

    /** Begins the work of one event or deadline, and of all that it causes. */
    public void beginCause() {
        cause++;
    }

    public long cause() {
        return cause;
    }

    public void countSteps(long more) {
        steps += more;
    }

    /** All the work that patterns have done in this process, which only a backtest may go by. */
    public long steps() {
        return steps;
    }

    /** Whether a reminder may be given although the next is due already. Time alone can bring those without end. */
    public boolean mayGiveOverdueReminder() {
        overdueReminders = overdueSecond == now / 1000 ? Math.min(overdueReminders, MAX_OVERDUE_REMINDERS) + 1 : 1;
        overdueSecond = now / 1000;
        return !live || overdueReminders <= MAX_OVERDUE_REMINDERS;
    }

    /** Something has been refused for lack of memory, so the budget must be looked at again even if nothing grows. */
    public void requestBudgetCheck() {
        budgetCheckRequested = true;
    }

    public boolean takeBudgetCheckRequest() {
        boolean requested = budgetCheckRequested;
        budgetCheckRequested = false;
        return requested;
    }

    public Thresholds thresholds() {
        return thresholds;
    }

    /** Elapsed time, in milliseconds from an arbitrary start. */
    public long now() {
        return now;
    }

    /** The receiver's clock at {@link #now}. */
    public long causedAt() {
        return causedAt;
    }

    /** The receiver's clock in the record being applied, which is later than {@link #causedAt} for a passed deadline. */
    public long detectedAt() {
        return detectedAt;
    }

    public void setTime(long now, long causedAt, long detectedAt) {
        this.now = now;
        this.causedAt = causedAt;
        this.detectedAt = detectedAt;
    }

    public boolean actionsAllowed() {
        return actionsAllowed;
    }

    public void allowActions(boolean allowed) {
        actionsAllowed = allowed;
    }

    /** Numbers events in the order in which they are matched, which tells apart those with equal times. */
    public long nextOrdinal() {
        return ++ordinal;
    }

    public long ordinal() {
        return ordinal;
    }

    /** Tracing only adds signals, so unlike everything else it may differ between replicas. */
    public void trace(String rule, boolean on) {
        if (on) {
            traced.add(rule);
        } else {
            traced.remove(rule);
        }
    }

    public boolean isTraced(String rule) {
        return !traced.isEmpty() && tracedEvents < MAX_TRACED_EVENTS && traced.contains(rule);
    }

    public void countTraced(int events) {
        tracedEvents += events;
    }

    /** A record that failed part of the way may have left conclusions, which no snapshot would hold. */
    public void endRecord() {
        takeFired().forEach(pending -> decide(pending.fired()));
        tracedEvents = 0;
    }

    void fire(Key key, CompositeEvent composite, List<String> actions) {
        Decision.Fired decision = new Decision.Fired(composite, actionsAllowed ? actions : List.of(), causedAt);
        fired.add(new PendingComposite(decision, key.isOnReceiverTime()));
    }

    public boolean hasFired() {
        return !fired.isEmpty();
    }

    /** What has fired and not yet been fed to other rules, by rule name so that no index or grouping shows in the order. */
    public List<PendingComposite> takeFired() {
        List<PendingComposite> taken = new ArrayList<>(fired);
        fired.clear();
        taken.sort(Comparator.comparing(each -> each.fired().composite().rule()));
        return taken;
    }

    /** A backtest runs no actions, so it has none to cancel. */
    public void cancelActions(String rule, @Nullable String key, Signal.Cancel.Reason reason) {
        if (live) {
            decide(new Decision.Cancelled(rule, key, reason, detectedAt));
        }
    }

    public void decide(Decision decision) {
        decisions.accept(decision);
    }

    public void write(SnapshotWriter out) throws IOException {
        out.writeLong(ordinal);
        thresholds.write(out);
        troubles.write(out);
        out.writeLong(overdueSecond);
        out.writeInt(overdueReminders);
        out.writeBoolean(budgetCheckRequested);
    }

    public void read(SnapshotReader in) throws IOException {
        readFormat1(in);
        troubles.read(in);
        overdueSecond = in.readLong();
        overdueReminders = in.readInt();
        budgetCheckRequested = in.readBoolean();
    }

    public void readFormat1(SnapshotReader in) throws IOException {
        ordinal = in.readLong();
        thresholds.read(in);
    }
}
