package io.meerkat.decider.deciding;

import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.engine.rulebook.OwnAlarms;
import io.meerkat.service.metrics.Gauges;
import io.meerkat.service.metrics.NamedCounters;
import io.meerkat.service.metrics.Names;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The rules' state and counts. The engine's own counts cannot serve as counters: they fall when a rule is deleted or a
 * snapshot restored, and Prometheus would take all that is left for new. So only their growth is added.
 */
final class RuleMeters {
    /** Under the names that a rule's status gives them. */
    private static final Map<RuleCounts.Of, String> LIMITS = Map.of(
            RuleCounts.Of.SHED_RUNS, "shedRuns",
            RuleCounts.Of.SHED_MATCHES, "shedMatches",
            RuleCounts.Of.SHED_KEYS, "shedKeys",
            RuleCounts.Of.SHED_VALUES, "shedValues",
            RuleCounts.Of.SHED_FOR_BUDGET, "shedForBudget",
            RuleCounts.Of.REFUSED_ALARMS, "refusedAlarms",
            RuleCounts.Of.POSTPONED, "postponed");

    private final Supplier<Optional<RuleFigures>> engine;
    private final Map<RuleCounts.Of, Counter> totals = new EnumMap<>(RuleCounts.Of.class);
    private final NamedCounters fired;
    private final Gauges rules;
    private final Gauges suspended;
    private final Gauges keys;
    private final Gauges openRuns;
    private final Gauges activeAlarms;
    private RuleFigures last;

    /** Build it before the log is read, since it counts from what the engine holds now. */
    RuleMeters(Supplier<Optional<RuleFigures>> engine, MeterRegistry meters) {
        this.engine = engine;
        this.last = engine.get().orElseThrow();
        count(RuleCounts.Of.LATE, "late.events", "Events that were late, once for each rule", meters);
        count(
                RuleCounts.Of.WITHOUT_KEY,
                "keyless.events",
                "Events that lacked a field of per, once for each rule",
                meters);
        count(RuleCounts.Of.SUPPRESSED, "suppressed", "Matches that a cooldown or a mute dropped", meters);
        LIMITS.forEach((what, kind) ->
                count(what, "limited", "What the limits have shed, refused or postponed", meters, "kind", kind));
        fired = new NamedCounters(meters, "meerkat.rule.fired", "Composite events that the rule gave", "rule");
        rules = new Gauges(meters, "meerkat.decider.rules", "Rules, including disabled ones");
        suspended =
                new Gauges(meters, "meerkat.decider.rules.suspended", "Rules that are stopped until they are changed");
        keys = new Gauges(meters, "meerkat.rule.keys", "Keys that the rule holds state for");
        openRuns = new Gauges(meters, "meerkat.rule.open.runs", "Matches in progress");
        activeAlarms = new Gauges(meters, "meerkat.rule.active.alarms", "Alarms that are raised and not cleared");
    }

    private void count(RuleCounts.Of what, String name, String description, MeterRegistry meters, String... tags) {
        totals.put(
                what,
                Counter.builder("meerkat.decider." + name)
                        .description(description)
                        .tags(tags)
                        .register(meters));
    }

    boolean look() {
        Optional<RuleFigures> figures = engine.get();
        figures.ifPresent(this::show);
        return figures.isPresent();
    }

    private void show(RuleFigures now) {
        var names = new Names(now.rules().keySet());
        Collection<RuleFigures.Rule> all = now.rules().values();
        fired.follow(names);
        all.forEach(rule -> fired.add(rule.name(), now.growth(rule, RuleCounts.Of.FIRED, last)));
        totals.forEach((what, total) -> total.increment((double)
                all.stream().mapToLong(rule -> now.growth(rule, what, last)).sum()));
        last = now;
        Function<RuleFigures.Rule, Tags> label = rule -> Tags.of("rule", names.label(rule.name()));
        keys.set(all, label, RuleFigures.Rule::keys);
        openRuns.set(all, label, RuleFigures.Rule::openRuns);
        activeAlarms.set(all, label, RuleFigures.Rule::activeAlarms);
        rules.set((double)
                all.stream().filter(rule -> !OwnAlarms.isRule(rule.name())).count());
        suspended.set((double) all.stream().filter(RuleFigures.Rule::suspended).count());
    }
}
