package io.meerkat.engine.memory;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.budget.Census;
import io.meerkat.engine.budget.Meter;
import io.meerkat.engine.dispatch.ClockedKey;
import io.meerkat.engine.dispatch.Dispatcher;
import io.meerkat.engine.dispatch.Partition;
import io.meerkat.engine.dispatch.Partitions;
import io.meerkat.engine.rule.Counts;
import io.meerkat.engine.rule.Handler;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Moment;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.Troubles;
import io.meerkat.engine.rulebook.Rulebook;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.engine.traffic.Traffic;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Digest;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Retries;
import io.meerkat.model.message.LogRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongPredicate;

/**
 * Keeps the engine within the site's budget. It weighs the state when the meter says that it could have reached the limit,
 * and past seven eighths sheds down to three quarters, so that both are rare. What is large and cannot be shed is kept from
 * growing instead.
 */
public final class Governor {
    /** While something is being turned away, the state is weighed this often, since room may have come free. */
    private static final long REVIEW_MILLIS = 10_000;

    private static final int MOST_ROUNDS = 12;
    private static final int MOST_HASTE = 8;
    private static final int RETRY_BYTES = 40;

    /** {@code fixed} is the part of {@code bytes} that cannot be shed, and {@code spare} has what no rule needs. */
    private record Stock(
            long bytes,
            long fixed,
            List<Holding> holdings,
            List<Holding> spare,
            Map<String, Long> rules,
            Map<String, Long> other) {}

    private final Moment moment;
    private final Meter meter;
    private final Partitions partitions;
    private final Dispatcher dispatcher;
    private final Rulebook rulebook;
    private final Traffic traffic;
    private final Retries retries;
    private final Fixtures fixtures;
    private long sheddings;
    private long reviewAt = Key.NEVER;

    /** What the last census found, after any shedding. */
    private long bytes;

    public Governor(
            Moment moment,
            Partitions partitions,
            Dispatcher dispatcher,
            Rulebook rulebook,
            Traffic traffic,
            Retries retries) {
        this.moment = moment;
        this.meter = moment.meter();
        this.partitions = partitions;
        this.dispatcher = dispatcher;
        this.rulebook = rulebook;
        this.traffic = traffic;
        this.retries = retries;
        this.fixtures = new Fixtures(rulebook, moment);
    }

    /** Takes note of a record that is about to be applied, or says why it does not fit. */
    public Optional<String> admit(LogRecord record) {
        return moment.isLive() ? fixtures.admit(record) : Optional.empty();
    }

    public void afterEvent(Event event) {
        if (event.id() != null) {
            meter.grew(RETRY_BYTES);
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
        for (Handler<?> handler : rulebook.handlers()) {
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

    public Usage usage(long passedOver) {
        Stock stock = takeStock();
        return new Usage(meter.limits(), stock.bytes(), stock.rules(), stock.other(), sheddings, passedOver);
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
                        + describeBudget())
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
        Stock stock = takeStock();
        long budget = meter.limits().bytes();
        // However many the definitions, the rules keep half of the budget to work with.
        long limit = Math.max(budget, stock.fixed() + budget / 2);
        long high = limit - budget / 8;
        if (stock.bytes() > high && !moment.isLive()) {
            throw new BadInputException("the rules would hold more than " + (budget >> 20) + " MiB of runs and values");
        }
        if (stock.bytes() > high) {
            stock.spare().stream()
                    .filter(spare -> spare.bytes() > budget / 32)
                    .forEach(spare -> spare.shed().test(spare.bytes() - budget / 32));
            stock = takeStock();
        }
        if (stock.bytes() > high) {
            stock = shed(stock, limit - budget / 4, budget);
        }
        bytes = stock.bytes();
        long level = bytes > high - budget / 16
                ? Math.max(Holding.level(stock.holdings(), bytes - (limit - budget / 4)), budget / 64)
                : Long.MAX_VALUE;
        stock.holdings().forEach(holding -> holding.close().accept(bytes > high && holding.bytes() > level));
        if (bytes > high) {
            reviewAt = Math.min(reviewAt, moment.now() + REVIEW_MILLIS);
        }
        meter.allow(Math.max(limit - budget / 16 - bytes, budget / 16));
    }

    /**
     * Cuts the largest holdings down to one level. That takes rounds, as an event is freed only by its last holder. The
     * others pay for one that cannot be cut only when the state is past the budget itself.
     */
    private Stock shed(Stock first, long target, long budget) {
        sheddings++;
        Set<String> stuck = new HashSet<>();
        Stock stock = first;
        long haste = 1;
        for (int round = 0; round < MOST_ROUNDS && stock.bytes() > target + budget / 16; round++) {
            boolean over = stock.bytes() > target + budget / 4;
            List<Holding> holdings = stock.holdings().stream()
                    .filter(holding -> !over || !stuck.contains(holding.name()))
                    .toList();
            long excess = stock.bytes() - target;
            long level = Math.max(Holding.level(holdings, excess * haste), budget / 64);
            List<Holding> above = holdings.stream()
                    .filter(holding -> holding.bytes() > level && !stuck.contains(holding.name()))
                    .toList();
            if (above.isEmpty()) {
                break;
            }
            int wereStuck = stuck.size();
            above.stream()
                    .filter(holding -> !holding.shed().test(holding.bytes() - level))
                    .forEach(holding -> stuck.add(holding.name()));
            long before = stock.bytes();
            stock = takeStock();
            boolean slow = stuck.isEmpty() && wereStuck == 0 && round > 0 && (before - stock.bytes()) * 2 < excess;
            haste = slow
                    ? Math.min(haste * Math.min(MOST_HASTE, excess / Math.max(1, before - stock.bytes())), 1 << 16)
                    : 1;
        }
        return stock;
    }

    private Stock takeStock() {
        Census census = new Census();
        List<Holding> holdings = new ArrayList<>();
        List<Holding> spare = new ArrayList<>();
        Map<String, Long> rules = new TreeMap<>();
        Map<String, Long> other = fixtures.weigh();
        long fixed = other.values().stream().mapToLong(Long::longValue).sum();
        long ofTraffic = traffic.bytes();
        long ofRetries = (long) RETRY_BYTES * retries.size();
        holdings.add(new Holding("traffic", ofTraffic, traffic::shed, closed -> {}));
        spare.add(new Holding(
                "retries",
                ofRetries,
                excess -> {
                    retries.forgetOldest(excess / RETRY_BYTES + 1);
                    return true;
                },
                closed -> {}));
        other.put("traffic", ofTraffic);
        other.put("retries", ofRetries);
        for (Partition partition : partitions.all()) {
            Census.Account ofKeys = census.open();
            Map<Handler<?>, Census.Account> ofStates = new LinkedHashMap<>();
            partition.handlers().forEach(handler -> ofStates.put(handler, census.open()));
            for (ClockedKey key : partition.keys()) {
                key.weigh(ofKeys);
                for (int i = 0; i < key.stateCount(); i++) {
                    key.stateAt(i)
                            .weigh(requireNonNull(ofStates.get(key.stateAt(i).handler())));
                }
            }
            if (ofStates.keySet().stream().allMatch(rulebook::isOwn)) {
                // Meerkat's own alarms are few, and must be raised whatever the state weighs.
                spare.add(keysOf(partition, ofKeys.bytes()));
                other.merge("traffic", ofKeys.bytes(), Long::sum);
                continue;
            }
            holdings.add(keysOf(partition, ofKeys.bytes()));
            ofStates.forEach((handler, account) -> {
                holdings.add(statesOf(handler, partition, account.bytes()));
                rules.put(handler.rule().name(), account.bytes() + ofKeys.bytes() / ofStates.size());
            });
        }
        return new Stock(census.total() + ofTraffic + ofRetries + fixed, fixed, holdings, spare, rules, other);
    }

    /** Shared keys are a holding of their own, so that one rule's greed for runs does not cost the others their keys. */
    private Holding keysOf(Partition partition, long weight) {
        LongPredicate shed = excess -> {
            Trimmer trimmer = new Trimmer(partition, dispatcher, excess);
            long losses = trimmer.trimKeys();
            partition.limit().countShed(losses);
            if (losses > 0 && !partition.handlers().stream().allMatch(rulebook::isOwn)) {
                reportLoss("keys or past values of " + partition.describeRules());
            }
            return trimmer.hasFreed();
        };
        return new Holding(partition.shape().name(), weight, shed, partition.limit()::setFull);
    }

    private Holding statesOf(Handler<?> handler, Partition partition, long weight) {
        LongPredicate shed = excess -> {
            Trimmer trimmer = new Trimmer(partition, dispatcher, excess);
            long losses = trimmer.trimStates(handler);
            handler.rule().counts().add(Counts.Of.SHED_FOR_BUDGET, losses);
            if (losses > 0) {
                reportLoss("runs of the rule '" + handler.rule().name() + "'");
            }
            return trimmer.hasFreed();
        };
        return new Holding("rule " + handler.rule().name(), weight, shed, handler.rule()::setFull);
    }

    private void reportLoss(String what) {
        moment.troubles()
                .note(
                        Troubles.Kind.SHEDDING,
                        "the budget",
                        () -> "state is being shed to keep to " + describeBudget() + ", such as " + what);
    }

    private String describeBudget() {
        return "the budget of " + (meter.limits().bytes() >> 20) + " MiB";
    }
}
