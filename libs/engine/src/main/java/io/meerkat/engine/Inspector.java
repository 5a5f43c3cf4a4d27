package io.meerkat.engine;

import io.meerkat.engine.alarm.Alarm;
import io.meerkat.engine.alarm.AlarmDiagram;
import io.meerkat.engine.alarm.AlarmHandler;
import io.meerkat.engine.alarm.AlarmOrder;
import io.meerkat.engine.alarm.AlarmPlace;
import io.meerkat.engine.context.HistoryPlan;
import io.meerkat.engine.dispatch.ClockedKey;
import io.meerkat.engine.dispatch.Partition;
import io.meerkat.engine.memory.MemoryUsage;
import io.meerkat.engine.normal.BaselineView;
import io.meerkat.engine.normal.NormalModel;
import io.meerkat.engine.pattern.PatternDiagram;
import io.meerkat.engine.pattern.PatternHandler;
import io.meerkat.engine.pattern.RunExplainer;
import io.meerkat.engine.pattern.RunView;
import io.meerkat.engine.rule.Diagram;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Mutes;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.rule.Troubles;
import io.meerkat.engine.rulebook.OwnAlarms;
import io.meerkat.engine.rulebook.Rulebook;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.catalog.Catalog;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.Digest;
import io.meerkat.model.Suggestions;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.RouteDefinition;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.model.enrichment.Enrichment;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers questions about an engine's state. It must be used on the engine's thread, and changes no decision. */
public final class Inspector {
    /** One rule at a glance. */
    public record Status(
            String rule,
            int keys,
            int openRuns,
            int activeAlarms,
            @Nullable String suspended,
            RuleCounts counts) {
        public RuleStatusView toView() {
            return new RuleStatusView(keys, openRuns, activeAlarms, suspended, counts.toView());
        }
    }

    /** All that an engine has been told to work with: its definitions of every kind, their thresholds and its budget. */
    public record Setup(List<Registered> definitions, List<LogRecord.Thresholds> thresholds, LogRecord.Budget budget) {}

    /** For how long a record that was passed over stays among the problems. */
    private static final long RECENT = Duration.ofMinutes(10).toMillis();

    private static final int MAX_PROBLEMS = 10;

    private final EngineState engine;
    private final Rulebook rulebook;
    private final EvaluationContext context;

    Inspector(EngineState engine) {
        this.engine = engine;
        this.rulebook = engine.rulebook;
        this.context = engine.context;
    }

    public Optional<RuleDefinition> rule(String name) {
        return rulebook.find(name).map(handler -> handler.rule().definition());
    }

    /** The tables and derived fields in force. */
    public Enrichment enrichment() {
        return context.enrichment();
    }

    /** The status of each rule that a user has registered. */
    public List<Status> statuses() {
        return statuses(rulebook.handlers().stream());
    }

    /** The status of each registered rule, and of each of Meerkat's own rules that has ever raised an alarm. */
    public List<Status> allStatuses() {
        return statuses(rulebook.allHandlers());
    }

    private List<Status> statuses(Stream<RuleHandler<?>> handlers) {
        Map<Partition, KeyCounts> counts = new HashMap<>();
        return handlers.map(handler -> status(handler, counts)).toList();
    }

    public Optional<Status> status(String rule) {
        Inspector holder = holderOf(rule);
        return holder.rulebook.find(rule).map(handler -> holder.status(handler, new HashMap<>()));
    }

    /** The active alarms, oldest first. */
    public List<Alarm> alarms() {
        return alarms(rule -> true, AlarmOrder.AGE, null, Integer.MAX_VALUE);
    }

    /** The ids of the active alarms of some rules, by rule. */
    public Map<String, List<String>> alarmIds(Predicate<String> rules) {
        return alarmHandlers()
                .filter(handler ->
                        handler.activeAlarms() > 0 && rules.test(handler.rule().name()))
                .collect(Collectors.toMap(handler -> handler.rule().name(), AlarmHandler::alarmIds));
    }

    /** Up to so many active alarms of some rules, which follow a place or, with none, come first. */
    public List<Alarm> alarms(Predicate<String> rules, AlarmOrder order, @Nullable AlarmPlace after, int count) {
        return order.next(
                alarmHandlers()
                        .filter(handler -> rules.test(handler.rule().name()))
                        .toList(),
                after,
                count);
    }

    /** Those of some alarms of a rule that are active. */
    public List<Alarm> alarms(String rule, List<String> ids) {
        return rulebook.find(rule).orElse(null) instanceof AlarmHandler handler
                ? ids.stream().flatMap(id -> handler.findAlarm(id).stream()).toList()
                : List.of();
    }

    /** An alarm, if it is active. */
    public Optional<Alarm> alarm(String id) {
        return alarmHandlers()
                .flatMap(handler -> handler.findAlarm(id).stream())
                .findFirst();
    }

    private Stream<AlarmHandler> alarmHandlers() {
        return rulebook.allHandlers().filter(AlarmHandler.class::isInstance).map(AlarmHandler.class::cast);
    }

    /** Some of a rule's open runs, for one key as displayed or for all. */
    public List<RunView> runs(String rule, @Nullable String key, long skip, int limit) {
        if (!(rulebook.find(rule).orElse(null) instanceof PatternHandler handler)) {
            return List.of();
        }
        return keysOf(handler, key)
                .flatMap(each -> new RunExplainer(handler, each).views())
                .skip(skip)
                .limit(limit)
                .map(Supplier::get)
                .toList();
    }

    /** A rule's automaton, with the runs or keys in each state: for one key as displayed, or for all. */
    public Optional<Diagram> diagram(String name, @Nullable String key) {
        Inspector holder = holderOf(name);
        return holder.rulebook.find(name).map(handler -> diagram(handler.rule(), handler, holder.keysOf(handler, key)));
    }

    /** The automaton of a rule that need not be registered. */
    public static Diagram diagram(RuleDefinition definition) {
        EvaluationContext context = new EvaluationContext(decision -> {}, false);
        HistoryPlan plan = new HistoryPlan(context.meter(), context.thresholds());
        plan.count(definition, 1);
        var rule = new Rule(new Registered(definition, 1, "", ""), 0, context, plan, null);
        return diagram(rule, null, Stream.empty());
    }

    private static Diagram diagram(Rule rule, @Nullable RuleHandler<?> handler, Stream<? extends Key> keys) {
        RuleForm form = rule.definition().form();
        return form instanceof RuleForm.Pattern pattern
                ? PatternDiagram.of(rule, pattern, handler, keys)
                : AlarmDiagram.of(form, handler, keys);
    }

    /** The mutes in force, with their ends on the receiver's clock. */
    public List<MuteView> mutes() {
        Stream<MuteView> ofRules = rulebook.allHandlers()
                .map(RuleHandler::rule)
                .flatMap(rule -> rule.mutes().list().stream()
                        .map(mute -> new MuteView(
                                rule.name(), mute.key(), endOf(mute), null, null, mute.by(), mute.reason())));
        Stream<MuteView> ofValues = context.valueMutes().byField().entrySet().stream()
                .flatMap(field -> field.getValue().list().stream()
                        .map(mute -> new MuteView(
                                null, null, endOf(mute), field.getKey(), mute.key(), mute.by(), mute.reason())));
        return Stream.concat(ofRules, ofValues).toList();
    }

    private Instant endOf(Mutes.Mute mute) {
        return Instant.ofEpochMilli(mute.until() + context.causedAt() - context.now());
    }

    /** The values that the keys of the users' rules have in a key field or a column. */
    public Set<String> valuesOf(String field) {
        return rulebook.handlers().stream()
                .flatMap(handler -> keysOf(handler, null).map(handler.rule()::fieldsOf))
                .flatMap(fields -> Stream.ofNullable(fields.get(field)))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The fields that can make part of a key of the users' rules, and the columns of the tables. */
    public Set<String> keyFieldNames() {
        Set<String> names = new TreeSet<>(Set.of("source"));
        context.enrichment().tables().forEach(table -> names.addAll(table.rows().columns()));
        rulebook.handlers()
                .forEach(handler -> handler.rule().definition().per().paths().forEach(path -> names.add(path.text())));
        return names;
    }

    /** The thresholds that rules are using for a model, if there is such a model. */
    public Optional<List<LogRecord.Thresholds.Entry>> thresholds(String model) {
        return rulebook.catalog()
                .find(Kind.MODEL, model)
                .map(unused -> context.thresholds().inForce(model));
    }

    /** A copy of what the rules are running under, from which another engine can start. */
    public Setup setup() {
        Catalog catalog = rulebook.catalog();
        return new Setup(
                Stream.of(Kind.values())
                        .flatMap(kind -> catalog.list(kind).stream())
                        .toList(),
                catalog.list(Kind.MODEL).stream()
                        .map(model ->
                                context.thresholds().restated(model.definition().name()))
                        .toList(),
                context.meter().limits());
    }

    /** Some of a model's baselines, if there is such a model. They come after a {@link BaselineView#sortKey}, if one is given. */
    public Optional<List<BaselineView>> baselines(
            String model, Predicate<String> keys, @Nullable String after, int limit) {
        return rulebook.catalog()
                .find(Kind.MODEL, model)
                .map(unused -> normalModel(model)
                        .map(found -> found.views(keys, after).limit(limit).toList())
                        .orElse(List.of()));
    }

    /** A model of normal, if there is one of that name. */
    public Optional<NormalModel> normalModel(String name) {
        return context.normals().find(name);
    }

    /** What looks mistaken in a rule, registered or not, given the events and definitions seen so far. */
    public List<String> warnings(RuleDefinition rule) {
        return warnings(rule, rulebook.catalog());
    }

    /** What would look mistaken in a rule if the definitions in this catalog were in force. */
    public List<String> warnings(RuleDefinition rule, Catalog catalog) {
        return new Warnings(rule, engine.traffic, catalog).all();
    }

    /** The rules and fields that a route names, and that would seem not to exist if this catalog were in force. */
    public List<String> warnings(RouteDefinition route, Catalog catalog) {
        return Stream.concat(
                        RouteCoverage.missingRules(route, catalog).stream(),
                        RouteCoverage.missingFields(route, catalog, engine.traffic).stream())
                .toList();
    }

    public List<String> warnings(RouteDefinition route) {
        return warnings(route, rulebook.catalog());
    }

    /** The routes in force, in order of name. */
    public List<Registered> routes() {
        return rulebook.catalog().list(Kind.ROUTE);
    }

    /** What looks mistaken in a table or in derived fields, given the outcome of the write that has put them in force. */
    public List<String> warnings(Outcome written) {
        return new EnrichmentWarnings(context.enrichment(), engine.traffic).after(written, rulebook.handlers());
    }

    /** What would look mistaken in a table or in derived fields, if they were in force with these others. */
    public List<String> warnings(Definition definition, Enrichment enrichment) {
        return new EnrichmentWarnings(enrichment, engine.traffic).of(definition);
    }

    /** Gives each source that a rule's type of event has come from, with that type. */
    public void forEachSource(BiConsumer<String, String> sourceAndType) {
        engine.traffic.forEachSource(sourceAndType);
    }

    /** Why a rule has or has not fired for a key as displayed. With no key, it takes the one that was heard last. */
    public Optional<Explanation> explain(String rule, @Nullable String key) {
        EngineState holder = holderOf(rule).engine;
        return holder.rulebook
                .find(rule)
                .map(handler -> new Explainer(holder, handler)
                        .explain(
                                key,
                                holder.rulebook.isOwn(handler)
                                        ? List.of()
                                        : warnings(handler.rule().definition())));
    }

    /** A sentence with the nearest key, if the rule does not know one as displayed. */
    public Optional<String> unknownKey(String rule, String key) {
        List<String> known = rulebook.find(rule)
                .map(handler -> new Explainer(engine, handler).knownKeys())
                .orElse(List.of());
        return known.contains(key)
                ? Optional.empty()
                : Optional.of("the rule '" + rule + "' has seen no key '" + key + "'"
                        + Suggestions.nearest(key, known)
                                .map(nearest -> "; the nearest is '" + nearest + "'")
                                .orElse(", nor any other"));
    }

    /** The rules that have been unknown for all of some key's readings for a while, with a sentence for each. */
    public Collection<String> blindRules() {
        return context.troubles().messages(Troubles.Kind.UNKNOWN).values();
    }

    /** Returns a digest of the state. Equal logs give equal digests under one {@link Engine#VERSION}, even after a restore. */
    public long digest() {
        Digest digest = new Digest()
                .add(context.now())
                .add(context.causedAt())
                .add(context.ordinal())
                .add(engine.invalidRecords.count())
                .add(engine.muting.nextEnd());
        engine.enforcer.addTo(digest);
        engine.dispatcher.addTimersTo(digest);
        context.normals().addTo(digest);
        for (Status status : statuses()) {
            digest.add(status.keys())
                    .add(status.openRuns())
                    .add(status.activeAlarms())
                    .add(status.counts().get(RuleCounts.Of.FIRED));
        }
        return digest.toLong();
    }

    /** Short sentences for health: what is suspended, and what has lately been shed or passed over. */
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        engine.enforcer.problem().ifPresent(problems::add);
        engine.invalidRecords.problem(context.now() - RECENT).ifPresent(problems::add);
        List<String> ofRules = Stream.of(Troubles.Kind.SUSPENDED, Troubles.Kind.REFUSED, Troubles.Kind.SHEDDING)
                .flatMap(kind -> context.troubles().messages(kind).values().stream())
                .toList();
        ofRules.stream().limit(MAX_PROBLEMS).forEach(problems::add);
        if (ofRules.size() > MAX_PROBLEMS) {
            problems.add("and " + (ofRules.size() - MAX_PROBLEMS) + " more about rules");
        }
        return problems;
    }

    /** Estimates the size of the state, which takes a walk over all of it. */
    public MemoryUsage usage() {
        return engine.enforcer.usage(engine.invalidRecords.count());
    }

    /** One of Meerkat's own rules that has never been needed is shown from an empty engine, since looking changes nothing. */
    private Inspector holderOf(String rule) {
        if (rulebook.find(rule).isPresent() || !OwnAlarms.isRule(rule)) {
            return this;
        }
        EngineState empty = new EngineState(new EvaluationContext(decision -> {}, true));
        var unused = empty.rulebook.findOrOpenOwn(rule);
        return new Inspector(empty);
    }

    private Stream<ClockedKey> keysOf(RuleHandler<?> handler, @Nullable String displayKey) {
        return engine.partitions.of(handler).keys().stream()
                .filter(key -> handler.rule().definition().enabled()
                        && handler.tracks(key)
                        && (displayKey == null
                                || displayKey.equals(handler.rule().display(key))));
    }

    private Status status(RuleHandler<?> handler, Map<Partition, KeyCounts> counts) {
        Rule rule = handler.rule();
        return new Status(
                rule.name(),
                rule.definition().enabled()
                        ? counts.computeIfAbsent(engine.partitions.of(handler), KeyCounts::new)
                                .knownTo(handler)
                        : 0,
                handler instanceof PatternHandler pattern ? pattern.openRuns() : 0,
                handler instanceof AlarmHandler alarms ? alarms.activeAlarms() : 0,
                rule.suspended(),
                rule.counts());
    }
}
