package io.meerkat.engine;

import io.meerkat.engine.alarm.Alarm;
import io.meerkat.engine.alarm.AlarmDiagram;
import io.meerkat.engine.alarm.AlarmHandler;
import io.meerkat.engine.context.HistoryPlan;
import io.meerkat.engine.dispatch.ClockedKey;
import io.meerkat.engine.dispatch.Partition;
import io.meerkat.engine.memory.MemoryUsage;
import io.meerkat.engine.pattern.PatternDiagram;
import io.meerkat.engine.pattern.PatternHandler;
import io.meerkat.engine.pattern.RunsView;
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
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.Digest;
import io.meerkat.model.Suggestions;
import io.meerkat.model.Times;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.definition.RuleForm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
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
        public Map<String, @Nullable Object> toDocument() {
            Map<String, @Nullable Object> document = new LinkedHashMap<>();
            document.put("keys", keys);
            document.put("openRuns", openRuns);
            document.put("activeAlarms", activeAlarms);
            document.put("suspended", suspended);
            document.putAll(counts.toDocument());
            return document;
        }
    }

    /** For how long a record that was passed over stays among the problems. */
    private static final long RECENT = Duration.ofMinutes(10).toMillis();

    private static final int MOST_PROBLEMS = 10;

    private final EngineState parts;
    private final Rulebook rulebook;
    private final EvaluationContext moment;

    Inspector(EngineState parts) {
        this.parts = parts;
        this.rulebook = parts.rulebook;
        this.moment = parts.context;
    }

    public Optional<RuleDefinition> rule(String name) {
        return rulebook.find(name).map(handler -> handler.rule().definition());
    }

    /** Those of users' rules. */
    public List<Status> statuses() {
        return statuses(rulebook.handlers().stream());
    }

    /** With those of Meerkat's own rules that have ever been raised. */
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
        return rulebook.allHandlers()
                .flatMap(handler -> handler instanceof AlarmHandler alarms ? alarms.alarms() : Stream.empty())
                .sorted(Comparator.comparingLong(Alarm::raisedAt).thenComparing(Alarm::id))
                .toList();
    }

    /** Some of a rule's open runs, for one key as displayed or for all. */
    public List<Map<String, @Nullable Object>> runs(String rule, @Nullable String key, long skip, int limit) {
        if (!(rulebook.find(rule).orElse(null) instanceof PatternHandler handler)) {
            return List.of();
        }
        return keysOf(handler, key)
                .flatMap(each -> new RunsView(handler, each).documents())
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
        EvaluationContext moment = new EvaluationContext(decision -> {}, false);
        HistoryPlan plan = new HistoryPlan(moment.meter());
        plan.count(definition, 1);
        var rule = new Rule(new Registered(definition, 1, "", ""), 0, moment, plan, null);
        return diagram(rule, null, Stream.empty());
    }

    private static Diagram diagram(Rule rule, @Nullable RuleHandler<?> handler, Stream<? extends Key> keys) {
        RuleForm form = rule.definition().form();
        return form instanceof RuleForm.Pattern pattern
                ? PatternDiagram.of(rule, pattern, handler, keys)
                : AlarmDiagram.of(form, handler, keys);
    }

    /** The mutes in force, with their ends on the receiver's clock. */
    public List<Map<String, @Nullable Object>> mutes() {
        List<Map<String, @Nullable Object>> documents = new ArrayList<>();
        for (Rule rule : rulebook.allHandlers().map(RuleHandler::rule).toList()) {
            for (Mutes.Mute mute : rule.mutes().list()) {
                Map<String, @Nullable Object> document = new LinkedHashMap<>();
                document.put("rule", rule.name());
                document.put("key", mute.key());
                document.put("until", Times.format(moment.causedAt() + mute.until() - moment.now()));
                documents.add(document);
            }
        }
        return documents;
    }

    /** The thresholds that rules are using for a model, if there is such a model. */
    public Optional<List<LogRecord.Thresholds.Entry>> thresholds(String model) {
        return rulebook.catalog()
                .find(Kind.MODEL, model)
                .map(unused -> moment.thresholds().inForce(model));
    }

    /** What looks mistaken in a rule, registered or not, given the events and definitions seen so far. */
    public List<String> warnings(RuleDefinition rule) {
        return warnings(rule, rulebook.catalog());
    }

    /** The same, if other definitions were in force. */
    public List<String> warnings(RuleDefinition rule, Catalog catalog) {
        return new Warnings(rule, parts.traffic, catalog).all();
    }

    /** Why a rule has or has not fired for a key as displayed. With no key, it takes the one that was heard last. */
    public Optional<Map<String, @Nullable Object>> explain(String rule, @Nullable String key) {
        EngineState holder = holderOf(rule).parts;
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
                .map(handler -> new Explainer(parts, handler).knownKeys())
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
        return moment.troubles().messages(Troubles.Kind.UNKNOWN).values();
    }

    /** Sums up the state. It is equal for equal logs under one {@link Engine#VERSION}, restored, traced or not. */
    public long digest() {
        Digest digest = new Digest()
                .add(moment.now())
                .add(moment.causedAt())
                .add(moment.ordinal())
                .add(parts.invalidRecords.count())
                .add(parts.commands.nextUnmute());
        parts.enforcer.addTo(digest);
        parts.dispatcher.addTimersTo(digest);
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
        parts.enforcer.problem().ifPresent(problems::add);
        parts.invalidRecords.problem(moment.now() - RECENT).ifPresent(problems::add);
        List<String> ofRules = Stream.of(Troubles.Kind.SUSPENDED, Troubles.Kind.REFUSED, Troubles.Kind.SHEDDING)
                .flatMap(kind -> moment.troubles().messages(kind).values().stream())
                .toList();
        ofRules.stream().limit(MOST_PROBLEMS).forEach(problems::add);
        if (ofRules.size() > MOST_PROBLEMS) {
            problems.add("and " + (ofRules.size() - MOST_PROBLEMS) + " more about rules");
        }
        return problems;
    }

    /** Weighs the state, which takes a walk over all of it. */
    public MemoryUsage usage() {
        return parts.enforcer.usage(parts.invalidRecords.count());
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

    private Stream<ClockedKey> keysOf(RuleHandler<?> handler, @Nullable String shown) {
        return parts.partitions.of(handler).keys().stream()
                .filter(key -> handler.rule().definition().enabled()
                        && handler.tracks(key)
                        && (shown == null || shown.equals(handler.rule().display(key))));
    }

    private Status status(RuleHandler<?> handler, Map<Partition, KeyCounts> counts) {
        Rule rule = handler.rule();
        return new Status(
                rule.name(),
                rule.definition().enabled()
                        ? counts.computeIfAbsent(parts.partitions.of(handler), KeyCounts::new)
                                .knownTo(handler)
                        : 0,
                handler instanceof PatternHandler pattern ? pattern.openRuns() : 0,
                handler instanceof AlarmHandler alarms ? alarms.activeAlarms() : 0,
                rule.suspended(),
                rule.counts());
    }
}
