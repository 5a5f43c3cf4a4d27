package io.meerkat.engine.rule;

import io.meerkat.engine.budget.BudgetMeter;
import io.meerkat.engine.context.Thresholds;
import io.meerkat.engine.normal.NormalModels;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.Signal;
import io.meerkat.model.enrichment.Enrichment;
import io.meerkat.model.event.CompositeEvent;
import java.io.IOException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What all rules share while the engine applies a record: the current time, the thresholds, the budget meter and the
 * troubles. Rules also leave their composite events here, for the dispatcher to collect.
 *
 * <p>The engine has three kinds of time. <em>Elapsed time</em> is monotonic, and orders deadlines across keys. The
 * <em>receiver's clock</em> is the wall clock in the log's stamps. A <em>key's clock</em> follows that key's events.
 */
public final class EvaluationContext {
    /**
     * A composite event that other rules have yet to see, and whether its time is a receiver's rather than a device's.
     */
    public record PendingComposite(Decision.Fired fired, boolean onReceiverTime) {}

    /** The trace signals of one log record may list this many events in all. */
    private static final int MAX_TRACED_EVENTS = 50_000;

    /** At most this many overdue reminders are given in one second of elapsed time. */
    private static final int MAX_OVERDUE_REMINDERS = 10_000;

    private final Thresholds thresholds = new Thresholds();
    private final BudgetMeter meter = new BudgetMeter();
    private final ValueMutes valueMutes = new ValueMutes();
    private final NormalModels normals = new NormalModels(meter);
    private final Troubles troubles = new Troubles(this::now);
    private final RouteMatcher routes = new RouteMatcher(news -> decide(new Decision.Routed(news, causedAt())));
    private final List<PendingComposite> fired = new ArrayList<>();
    private final Consumer<Decision> decisions;
    private final Set<String> traced = new HashSet<>();

    private Enrichment enrichment = new Enrichment(List.of());
    private long enrichmentChanges;
    private Inhibition inhibition = Inhibition.NONE;
    private Sharding sharding = Sharding.NONE;
    private ZoneId zone = ZoneOffset.UTC;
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

    /** Creates a context. {@code live} is false in a backtest. */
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

    /** Returns the site's zone, in which messages and explanations show times. */
    public ZoneId zone() {
        return zone;
    }

    public void setZone(ZoneId siteZone) {
        zone = siteZone;
    }

    public RouteMatcher routes() {
        return routes;
    }

    public Troubles troubles() {
        return troubles;
    }

    /** Marks the start of one event or deadline. The work of all that follows from it is charged to it. */
    public void beginCause() {
        cause++;
    }

    public long cause() {
        return cause;
    }

    public void countSteps(long more) {
        steps += more;
    }

    /**
     * Returns the work that patterns have done in this process. Snapshots omit it, so only a backtest may depend on it.
     */
    public long steps() {
        return steps;
    }

    /**
     * Returns whether a reminder may be given although the next one is already due. The rate is limited, because a
     * key's clock that jumps ahead can make any number of reminders due.
     */
    public boolean mayGiveOverdueReminder() {
        overdueReminders = overdueSecond == now / 1000 ? Math.min(overdueReminders, MAX_OVERDUE_REMINDERS) + 1 : 1;
        overdueSecond = now / 1000;
        return !live || overdueReminders <= MAX_OVERDUE_REMINDERS;
    }

    /**
     * Asks for the state to be measured again even if it does not grow, because something was refused for lack of
     * memory.
     */
    public void requestBudgetCheck() {
        budgetCheckRequested = true;
    }

    public boolean takeBudgetCheckRequest() {
        boolean requested = budgetCheckRequested;
        budgetCheckRequested = false;
        return requested;
    }

    public Enrichment enrichment() {
        return enrichment;
    }

    public void setEnrichment(Enrichment next) {
        enrichment = next;
        enrichmentChanges++;
    }

    /** Returns a number that changes with the tables. It is in no snapshot, so it serves only to tell that a cache is stale. */
    public long enrichmentChanges() {
        return enrichmentChanges;
    }

    public Inhibition inhibition() {
        return inhibition;
    }

    public void setInhibition(Inhibition amongRules) {
        inhibition = amongRules;
    }

    public Sharding sharding() {
        return sharding;
    }

    public void setSharding(Sharding role) {
        sharding = role;
    }

    public ValueMutes valueMutes() {
        return valueMutes;
    }

    public NormalModels normals() {
        return normals;
    }

    public Thresholds thresholds() {
        return thresholds;
    }

    /** Returns the elapsed time, in milliseconds from an arbitrary start. */
    public long now() {
        return now;
    }

    /** Returns the time on the receiver's clock that corresponds to {@link #now}. */
    public long causedAt() {
        return causedAt;
    }

    /**
     * Returns the receiver's time of the current record. It is later than {@link #causedAt} for a deadline that had
     * passed.
     */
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

    /**
     * Returns the next ordinal. Ordinals number events in the order of matching, which separates those with equal
     * times.
     */
    public long nextOrdinal() {
        return ++ordinal;
    }

    public long ordinal() {
        return ordinal;
    }

    /**
     * Turns tracing of a rule on or off. Tracing only adds signals, so it is the one setting that replicas may differ
     * in.
     */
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

    /**
     * Hands over any composite events that are still pending. A record that failed part of the way can leave some, and
     * a snapshot would lose them.
     */
    public void endRecord() {
        takeFired().forEach(pending -> decide(pending.fired()));
        tracedEvents = 0;
    }

    void fire(Key key, CompositeEvent composite, List<String> actions) {
        Decision.Fired decision = new Decision.Fired(composite, actionsAllowed ? actions : List.of(), causedAt);
        fired.add(new PendingComposite(decision, key.isOnReceiverTime()));
        sharding.onFired(key, composite, actionsAllowed);
    }

    public boolean hasFired() {
        return !fired.isEmpty();
    }

    /**
     * Removes and returns the composite events that other rules have yet to see. They are sorted by rule name, so that
     * their order does not depend on how the rules are indexed or partitioned.
     */
    public List<PendingComposite> takeFired() {
        List<PendingComposite> taken = new ArrayList<>(fired);
        fired.clear();
        taken.sort(Comparator.comparing(each -> each.fired().composite().rule()));
        return taken;
    }

    /** Cancels a rule's pending actions. A backtest runs no actions, so it has none to cancel. */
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
        valueMutes.write(out);
    }

    public void read(SnapshotReader in) throws IOException {
        readFormat1(in);
        troubles.read(in);
        overdueSecond = in.readLong();
        overdueReminders = in.readInt();
        budgetCheckRequested = in.readBoolean();
        valueMutes.read(in);
    }

    public void readFormat1(SnapshotReader in) throws IOException {
        ordinal = in.readLong();
        thresholds.read(in);
    }
}
