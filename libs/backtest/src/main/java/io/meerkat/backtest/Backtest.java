package io.meerkat.backtest;

import io.meerkat.engine.Engine;
import io.meerkat.engine.InputWarnings;
import io.meerkat.engine.Inspector;
import io.meerkat.engine.Losses;
import io.meerkat.engine.Warnings;
import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.normal.BaselineView;
import io.meerkat.engine.normal.NormalModel;
import io.meerkat.engine.rule.Decision;
import io.meerkat.learning.Fit;
import io.meerkat.learning.Learner;
import io.meerkat.learning.MissingThresholds;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.catalog.Catalog;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.messages.routing.RouteMessage;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.CalendarWarnings;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.definition.SiteCalendar;
import io.meerkat.model.definition.SiteDefinition;
import io.meerkat.model.enrichment.Enrichment;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.DuplicateEvents;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Reading;
import io.meerkat.model.expression.Expr;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of some definitions over events in time order. Models learn from the history first, and then keep adapting as
 * they would live: each fit applies at its check time, and none has seen a later event.
 */
public final class Backtest {
    private static final String ORIGIN = "backtest";

    /**
     * A rule with a schedule has deadlines without end, so the time that passes after the last event must be bounded.
     */
    private static final Duration LONGEST_RUN_ON = Duration.ofDays(36_500);

    /** A summary is built in memory, and a city makes thousands of fits a day. */
    private static final int MAX_FITS_LISTED = 1_000;

    /** The memory of a composite event without its texts, values and events. */
    private static final int COMPOSITE_BYTES = 700;

    private final List<Definition> inputs;
    private final List<String> calendarWarnings = new ArrayList<>();
    private final Engine engine;
    private final List<Definition> enriching;
    private final Enrichment enrichment;
    private final DuplicateEvents retries = new DuplicateEvents();
    private final List<Learner> learners = new ArrayList<>();
    private final List<String> normalModels = new ArrayList<>();

    private final Consumer<Fit> fits;
    private final List<Fit> firstFits = new ArrayList<>();
    private final Map<String, Long> fitsByStatus = new TreeMap<>();
    private final Set<String> modelsWithoutThresholds = new TreeSet<>();

    private final RouteReplay routes = new RouteReplay(this::routesInForce);
    private long events;
    private long first;
    private long last;

    /** Refuses definitions that form a cycle, or that name a model, feature or rule that is not among them. */
    public Backtest(List<Definition> definitions, Consumer<CompositeEvent> composites, Consumer<Fit> fits) {
        this(definitions, composites, fits, Learner::new);
    }

    /** The function makes the learner of each model that has thresholds. */
    public Backtest(
            List<Definition> definitions,
            Consumer<CompositeEvent> composites,
            Consumer<Fit> fits,
            Function<ModelDefinition, Learner> newLearner) {
        inputs = definitions.stream()
                .filter(InputDefinition.class::isInstance)
                .map(Definition.class::cast)
                .toList();
        this.engine = Engine.forReplay(decision -> {
            if (decision instanceof Decision.Fired fired) {
                composites.accept(fired.composite());
            } else if (decision instanceof Decision.Routed routed) {
                routes.accept(routed);
            }
        });
        this.fits = fits;
        check(definitions);
        enriching = definitions.stream()
                .filter(each -> Enrichment.KINDS.contains(each.kind()))
                .toList();
        enrichment = new Enrichment(definitions);
        SiteCalendar site = SiteCalendar.among(definitions);
        definitions.stream().filter(SiteDefinition.class::isInstance).forEach(first -> engine.apply(change(first)));
        for (Definition definition : definitions) {
            engine.apply(change(definition));
            if (definition.kind() != Kind.INPUT) {
                CalendarWarnings.of(definition, site)
                        .forEach(warning -> calendarWarnings.add(
                                definition.kind().spelling() + " '" + definition.name() + "': " + warning));
            }
            if (definition instanceof ModelDefinition model && model.method().learnsThresholds()) {
                learners.add(newLearner.apply((ModelDefinition) model.at(site)));
                if (model.fallback().isEmpty()) {
                    modelsWithoutThresholds.add(model.name());
                }
            } else if (definition instanceof ModelDefinition model) {
                normalModels.add(model.name());
            }
        }
    }

    /** Hands over each message that a route would send. */
    public Backtest telling(Consumer<RouteMessage> messages) {
        routes.listen(messages);
        return this;
    }

    /** See {@link Engine#bound}. */
    public Backtest within(long bytes) {
        engine.bound(bytes);
        return this;
    }

    /** Estimates the memory of a composite event, without its events. */
    public static long sizeOf(CompositeEvent composite) {
        return COMPOSITE_BYTES + SizeEstimates.ofText(composite.message()) + SizeEstimates.ofValues(composite.data());
    }

    /** Turns a reading into an event that was received at its own time. Refuses a reading that has no time. */
    public static Event asEvent(Reading reading, long sequence) {
        Long time = reading.time();
        if (time == null) {
            throw new BadInputException("time", "missing; a backtest needs each event's time");
        }
        return new Event(ORIGIN, sequence, reading.id(), reading.type(), reading.source(), time, time, reading.data());
    }

    /** Fits the models on past readings, in any order, that no rule sees. Comes before the first {@link #accept}. */
    public void learnFrom(List<Reading> history) {
        learnFromEach(history.stream().sorted(Comparator.comparingLong(Backtest::timeOf))::forEachOrdered);
    }

    /** As {@link #learnFrom}, for a history that is handed over one reading at a time and may be of any size. A model of normal needs it in order of time. */
    public void learnFromEach(Consumer<Consumer<Reading>> history) {
        history.accept(reading -> {
            Event past = enrichment.enrich(asEvent(reading, 0));
            learners.forEach(learner -> learner.remember(past));
            normalModels.forEach(model -> engine.apply(new LogRecord.History(ORIGIN, model, List.of(reading))));
        });
        learners.forEach(learner -> apply(learner.fitAll("history was given")));
    }

    /** Returns what the models of normal have learned so far. */
    public Stream<BaselineView> baselines() {
        return normalModels.stream()
                .flatMap(name -> engine.inspect().normalModel(name).stream())
                .flatMap(model -> model.views(key -> true, null));
    }

    /** Sorts the readings by time, keeping the order of equal ones, and runs them up to {@code until} or to the last. */
    public BacktestSummary run(List<Reading> readings, @Nullable Long until) {
        readings.stream()
                .sorted(Comparator.comparingLong(Backtest::timeOf))
                .takeWhile(reading -> until == null || timeOf(reading) <= until)
                .forEachOrdered(this::accept);
        return finish(until);
    }

    /** Runs one reading, which must not be older than the last. */
    public void accept(Reading reading) {
        Event event = asEvent(reading, events + 1);
        if (events > 0 && event.time() < last) {
            throw new IllegalArgumentException("a backtest's events must come in time order");
        }
        first = events++ == 0 ? event.time() : first;
        last = event.time();
        runChecksUntil(last);
        if (!learners.isEmpty() && !retries.isRetry(event, last)) {
            Event enriched = enrichment.enrich(event);
            learners.forEach(learner -> apply(learner.observe(enriched, last)));
        }
        engine.replay(event);
    }

    /** Lets time run on to {@code until}, or stops at the last event. Deadlines at that very time fire. */
    public BacktestSummary finish(@Nullable Long until) {
        if (events > 0) {
            if (until != null && until - last > LONGEST_RUN_ON.toMillis()) {
                throw new BadInputException("until", "is more than a hundred years after the last event");
            }
            long end = until == null ? last : Math.max(last, until);
            runChecksUntil(end);
            engine.finishReplay(end);
            routes.passThrough(end);
        }
        List<Inspector.Status> rules = engine.inspect().statuses();
        return new BacktestSummary(
                events,
                events == 0 ? null : first,
                events == 0 ? null : last,
                rules,
                fitsByStatus,
                List.copyOf(firstFits),
                warnings(rules),
                routes.counts());
    }

    private List<Registered> routesInForce() {
        return engine.inspect().routes();
    }

    private static long timeOf(Reading reading) {
        return reading.time() != null ? reading.time() : asEvent(reading, 0).time();
    }

    /** Refuses definitions that cannot be in force together. */
    public static void check(List<Definition> definitions) {
        Catalog catalog = new Catalog();
        for (Definition definition : definitions) {
            if (catalog.find(definition.kind(), definition.name()).isPresent()) {
                throw refusal(definition, "it is defined twice");
            }
            if (catalog.apply(change(definition)) instanceof Outcome.Refused refused) {
                throw refusal(definition, refused.problem().describe());
            }
        }
        for (Definition definition : definitions) {
            List<String> missing =
                    definition instanceof RuleDefinition rule ? Warnings.missingDefinitions(rule, catalog) : List.of();
            if (!missing.isEmpty()) {
                throw refusal(definition, missing.get(0));
            }
        }
    }

    private static BadInputException refusal(Definition definition, String cause) {
        return new BadInputException(definition.kind().spelling() + " '" + definition.name() + "': " + cause);
    }

    /** A definition's name serves as its revision, so that two runs give the same ids. */
    private static LogRecord.DefinitionChange change(Definition definition) {
        return LogRecord.DefinitionChange.put(definition.name(), definition);
    }

    private void runChecksUntil(long time) {
        for (long check = nextCheck(); check <= time; check = nextCheck()) {
            engine.replayUntil(check);
            for (Learner learner : learners) {
                apply(learner.advance(check));
            }
        }
    }

    private long nextCheck() {
        long next = Long.MAX_VALUE;
        for (Learner learner : learners) {
            next = Math.min(next, learner.nextCheck());
        }
        return next;
    }

    private void apply(List<Fit> made) {
        for (Fit fit : made) {
            fitsByStatus.merge(fit.status().spelling(), 1L, Long::sum);
            if (firstFits.size() < MAX_FITS_LISTED) {
                firstFits.add(fit);
            }
            fits.accept(fit);
            fit.change().ifPresent(entry -> {
                modelsWithoutThresholds.remove(fit.model());
                // What history gave applies to every event, even if that history reaches past the first.
                engine.apply(new LogRecord.Thresholds(
                        fit.model(), fit.model(), false, List.of(events == 0 ? entry : entry.startingAt(fit.time()))));
            });
        }
    }

    /** What looks mistaken in one rule at the end of a run, and what the rule has lost. */
    public static List<String> warnings(Inspector state, Inspector.Status status, Stream<String> others) {
        RuleDefinition rule = state.rule(status.rule()).orElseThrow();
        return Stream.of(
                        state.warnings(rule).stream(),
                        others,
                        rule.find(Expr.Unusual.class)
                                .map(Expr.Unusual::model)
                                .distinct()
                                .flatMap(model -> state.normalModel(model).flatMap(NormalModel::whyNotReady).stream()),
                        Losses.of(rule, status.counts()).stream(),
                        Stream.ofNullable(status.suspended()).map(reason -> "it was suspended: " + reason))
                .flatMap(part -> part)
                .map(warning -> "rule '" + rule.name() + "': " + warning)
                .toList();
    }

    private List<String> warnings(List<Inspector.Status> statuses) {
        List<String> warnings = new ArrayList<>(calendarWarnings);

        for (Inspector.Status status : statuses) {
            RuleDefinition rule = engine.inspect().rule(status.rule()).orElseThrow();
            Stream<String> unlearned = rule.find(Expr.Threshold.class)
                    .map(Expr.Threshold::model)
                    .distinct()
                    .filter(modelsWithoutThresholds::contains)
                    .map(model ->
                            "no fit of model '" + model + "' was accepted, so its thresholds were unknown throughout");
            warnings.addAll(warnings(
                    engine.inspect(), status, Stream.concat(InputWarnings.of(rule, inputs).stream(), unlearned)));
        }
        for (Definition definition : enriching) {
            engine.inspect()
                    .warnings(definition, enrichment)
                    .forEach(warning ->
                            warnings.add(definition.kind().spelling() + " '" + definition.name() + "': " + warning));
        }
        learners.forEach(learner -> MissingThresholds.describe(learner).ifPresent(warnings::add));
        warnings.addAll(engine.inspect().blindRules());
        return warnings;
    }
}
