package io.meerkat.engine.memory;

import io.meerkat.engine.budget.BudgetMeter;
import io.meerkat.engine.dispatch.EventDispatcher;
import io.meerkat.engine.dispatch.Partitions;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.rulebook.Rulebook;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.engine.traffic.Traffic;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Digest;
import io.meerkat.model.event.DuplicateEvents;
import io.meerkat.model.event.Event;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps the engine within the site's budget. It weighs the state when the meter says that it could have reached the limit,
 * and past seven eighths sheds down to three quarters, so that both are rare. What is large and cannot be shed is kept from
 * growing instead.
 */
public final class BudgetEnforcer {
    /** While something is being turned away, the state is weighed this often, since room may have come free. */
    private static final long REVIEW_MILLIS = 10_000;

    private static final int MOST_ROUNDS = 12;
    private static final int MOST_HASTE = 8;

    private final EvaluationContext moment;
    private final BudgetMeter meter;
    private final Partitions partitions;
    private final EventDispatcher dispatcher;
    private final Rulebook rulebook;
    private final Traffic traffic;
    private final DuplicateEvents retries;
    private final ConfiguredState fixtures;
    private long sheddings;

    /** Whether the shedding that is under way has cost anything that a rule could use. */
    private boolean lost;

    private long reviewAt = Key.NEVER;

    /** What the last census found, after any shedding. */
    private long bytes;

    public BudgetEnforcer(
            EvaluationContext moment,
            Partitions partitions,
            EventDispatcher dispatcher,
            Rulebook rulebook,
            Traffic traffic,
            DuplicateEvents retries) {
        this.moment = moment;
        this.meter = moment.meter();
        this.partitions = partitions;
        this.dispatcher = dispatcher;
        this.rulebook = rulebook;
        this.traffic = traffic;
        this.retries = retries;
        this.fixtures = new ConfiguredState(rulebook, moment);
    }

    /** Takes note of a record that is about to be applied, or says why it does not fit. */
    public Optional<String> admit(LogRecord record) {
        return moment.isLive() ? fixtures.admit(record) : Optional.empty();
    }

    public void afterEvent(Event event) {
        if (event.id() != null) {
            meter.grew(MemoryInventory.RETRY_BYTES);
        }
        keepToBudget();
    }

    public void keepToBudget() {
        if (meter.isCensusDue()) {
            takeCensus();
        }
    }

    /** Gives the rules that have had to go without a hold another look at their keys, once there is room. */
    public void review() {
        if (moment.takeReviewDemand()) {
            reviewAt = Math.min(reviewAt, moment.now() + REVIEW_MILLIS);
        }
        if (moment.now() < reviewAt) {
            return;
        }
        reviewAt = Key.NEVER;
        takeCensus();
        for (RuleHandler<?> handler : rulebook.handlers()) {
            Rule rule = handler.rule();
            if (rule.isOwed() && rule.hasRoom()) {
                rule.setOwed(false);
                rulebook.judgeAgain(handler, () -> !meter.isCensusDue());
            }
            if (rule.isOwed()) {
                rule.reportRefusal();
            }
        }
    }

    public MemoryUsage usage(long passedOver) {
        MemoryInventory stock = takeStock();
        return new MemoryUsage(meter.limits(), stock.total(), stock.rules, stock.other, sheddings, passedOver);
    }

    public void addTo(Digest digest) {
        fixtures.addTo(digest);
        digest.add(meter.limits().bytes())
                .add(meter.limits().steps())
                .add(sheddings)
                .add(retries.size());
    }

    public Optional<String> problem() {
        return Optional.of("what cannot be shed has taken the state to " + (bytes >> 20) + " MiB, past "
                        + MemoryInventory.describe(meter.limits()))
                .filter(unused -> bytes > meter.limits().bytes());
    }

    public void write(SnapshotWriter out) throws IOException {
        meter.write(out);
        out.writeLong(sheddings);
        out.writeLong(reviewAt);
        out.writeLong(bytes);
    }

    /** Comes after the state has been read, since that moves the meter. */
    public void read(SnapshotReader in) throws IOException {
        meter.read(in);
        sheddings = in.readLong();
        reviewAt = in.readLong();
        bytes = in.readLong();
    }

    public void restore(LogRecord.Budget budget, long earlierSheddings) {
        meter.limit(budget);
        sheddings = earlierSheddings;
    }

    private void takeCensus() {
        MemoryInventory stock = takeStock();
        long budget = meter.limits().bytes();
        // However many the definitions, the rules keep half of the budget to work with.
        long limit = Math.max(budget, stock.fixed + budget / 2);
        long high = limit - budget / 8;
        long target = limit - budget / 4;
        if (stock.bytes() > high && !moment.isLive()) {
            throw new BadInputException("the rules would hold more than " + (budget >> 20)
                    + " MiB of runs and values; narrow them, or use the backtest command, which has no limit");
        }
        long spareExcess = stock.spare.stream().mapToLong(Sheddable::bytes).sum() - budget / 16;
        if (stock.bytes() > high && spareExcess > 0) {
            Sheddable.cut(stock.spare, Sheddable.level(stock.spare, spareExcess));
            stock = takeStock();
        }
        if (stock.bytes() > high) {
            stock = shed(stock, target, budget);
        }
        bytes = stock.bytes();
        long level = bytes > high ? level(stock.holdings, bytes - target) : Long.MAX_VALUE;
        stock.holdings.forEach(holding -> holding.close().accept(holding.bytes() > level));
        boolean alarmsFull = bytes > high && stock.alarmBytes() > stock.reserve;
        long alarmLevel = alarmsFull ? Sheddable.level(stock.alarms, stock.alarmBytes() / 4) : Long.MAX_VALUE;
        stock.alarms.forEach(holding -> holding.close().accept(holding.bytes() > alarmLevel));
        if (bytes > high) {
            reviewAt = Math.min(reviewAt, moment.now() + REVIEW_MILLIS);
        }
        meter.allow(Math.max(limit - budget / 16 - bytes, budget / 16));
    }

    /** However short memory is, each holding keeps a little. Those amounts together are at most a quarter of the budget. */
    private long level(List<Sheddable> holdings, long excess) {
        return Math.max(Sheddable.level(holdings, excess), meter.limits().bytes() / Math.max(64, 4 * holdings.size()));
    }

    private MemoryInventory takeStock() {
        return new MemoryInventory(moment, dispatcher, rulebook, fixtures.weigh(), () -> lost = true)
                .add(traffic, retries)
                .add(partitions);
    }

    /**
     * Cuts the largest holdings down to one level. That takes rounds, as an event is freed only by its last holder. The
     * others pay for one that cannot be cut only when the state is past the budget itself.
     */
    private MemoryInventory shed(MemoryInventory first, long target, long budget) {
        lost = false;
        Set<String> stuck = new HashSet<>();
        MemoryInventory stock = first;
        long haste = 1;
        for (int round = 0; round < MOST_ROUNDS && stock.bytes() > target + budget / 16; round++) {
            boolean over = stock.bytes() > target + budget / 4;
            List<Sheddable> holdings = stock.holdings.stream()
                    .filter(holding -> !over || !stuck.contains(holding.name()))
                    .toList();
            long excess = stock.bytes() - target;
            long level = level(holdings, excess * haste);
            List<Sheddable> above = holdings.stream()
                    .filter(holding -> holding.bytes() > level && !stuck.contains(holding.name()))
                    .toList();
            if (above.isEmpty()) {
                break;
            }

            stuck.addAll(Sheddable.cut(above, level));
            long before = stock.bytes();
            stock = takeStock();
            boolean slow = stuck.isEmpty() && round > 0 && (before - stock.bytes()) * 2 < excess;
            haste = slow
                    ? Math.min(haste * Math.min(MOST_HASTE, excess / Math.max(1, before - stock.bytes())), 1 << 16)
                    : 1;
        }
        sheddings += lost ? 1 : 0;
        return stock;
    }
}
