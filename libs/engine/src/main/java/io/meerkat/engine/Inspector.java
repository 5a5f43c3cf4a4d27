package io.meerkat.engine;

import io.meerkat.engine.alarm.Alarm;
import io.meerkat.engine.alarm.AlarmDiagram;
import io.meerkat.engine.alarm.AlarmHandler;
import io.meerkat.engine.pattern.PatternDiagram;
import io.meerkat.engine.pattern.PatternHandler;
import io.meerkat.engine.rule.Counts;
import io.meerkat.engine.rule.Diagram;
import io.meerkat.engine.rule.Handler;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Moment;
import io.meerkat.engine.rule.Mutes;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.traffic.Traffic;
import io.meerkat.model.Digest;
import io.meerkat.model.Times;
import io.meerkat.model.catalog.Catalog;
import io.meerkat.model.catalog.Registered;
import io.meerkat.model.definition.Form;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.message.LogRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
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
            Counts counts) {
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

    /** For how long a loss stays among the problems. */
    private static final long RECENT = Duration.ofMinutes(10).toMillis();

    private static final int MOST_PROBLEMS = 10;

    private final Rulebook rulebook;
    private final Traffic traffic;
    private final Moment moment;
    private final Governor governor;
    private final Screening screening;

    Inspector(Rulebook rulebook, Traffic traffic, Moment moment, Governor governor, Screening screening) {
        this.governor = governor;
        this.screening = screening;
        this.rulebook = rulebook;
        this.traffic = traffic;
        this.moment = moment;
    }

    public Optional<RuleDefinition> rule(String name) {
        return Optional.ofNullable(rulebook.rules.get(name)).map(Rule::definition);
    }

    public List<Status> statuses() {
        return rulebook.rules.values().stream().map(this::status).toList();
    }

    public Optional<Status> status(String rule) {
        return Optional.ofNullable(rulebook.rules.get(rule)).map(this::status);
    }

    /** The active alarms, oldest first. */
    public List<Alarm> alarms() {
        return rulebook.alarmHandlers()
                .flatMap(AlarmHandler::alarms)
                .sorted(Comparator.comparingLong(Alarm::raisedAt).thenComparing(Alarm::id))
                .toList();
    }

    /** Some of a rule's open runs, for one key as displayed or for all. */
    public List<Map<String, @Nullable Object>> runs(String rule, @Nullable String key, long skip, int limit) {
        if (!(rulebook.handlers.get(rule) instanceof PatternHandler handler)) {
            return List.of();
        }
        return handler.keys().stream()
                .filter(each -> key == null || key.equals(handler.rule().display(each)))
                .flatMap(handler::describeRuns)
                .skip(skip)
                .limit(limit)
                .map(Supplier::get)
                .toList();
    }

    /** A rule's automaton, with the runs or keys in each state: for one key as displayed, or for all. */
    public Optional<Diagram> diagram(String name, @Nullable String key) {
        Handler<?> handler = rulebook.handlers.get(name);
        Stream<? extends Key> keys = handler == null ? Stream.empty() : handler.keys().stream();
        return Optional.ofNullable(rulebook.rules.get(name))
                .map(rule ->
                        diagram(rule, handler, keys.filter(each -> key == null || key.equals(rule.display(each)))));
    }

    /** The automaton of a rule that need not be registered. */
    public static Diagram diagram(RuleDefinition definition) {
        var rule = new Rule(new Registered(definition, 1, "", ""), new Moment(decision -> {}), null);
        return diagram(rule, null, Stream.empty());
    }

    private static Diagram diagram(Rule rule, @Nullable Handler<?> handler, Stream<? extends Key> keys) {
        Form form = rule.definition().form();
        return form instanceof Form.Pattern pattern
                ? PatternDiagram.of(rule, pattern, handler, keys)
                : AlarmDiagram.of(form, handler, keys);
    }

    /** The mutes in force, with their ends on the receiver's clock. */
    public List<Map<String, @Nullable Object>> mutes() {
        List<Map<String, @Nullable Object>> documents = new ArrayList<>();
        for (Rule rule : rulebook.rules.values()) {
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
        return rulebook.catalog
                .find(Kind.MODEL, model)
                .map(unused -> moment.thresholds().inForce(model));
    }

    /** What looks mistaken in a rule, registered or not, given the events and definitions seen so far. */
    public List<String> warnings(RuleDefinition rule) {
        return warnings(rule, rulebook.catalog);
    }

    /** The same, if other definitions were in force. */
    public List<String> warnings(RuleDefinition rule, Catalog catalog) {
        return new Warnings(rule, traffic, catalog).all();
    }

    /** Why a rule has or has not fired for a key as displayed. With no key, it takes the one that was heard last. */
    public Optional<Map<String, @Nullable Object>> explain(String rule, @Nullable String key) {
        return Optional.ofNullable(rulebook.rules.get(rule))
                .map(found -> new Explainer(found, rulebook.handlers.get(rule), traffic, warnings(found.definition()))
                        .explain(key));
    }

    /** Sums up the state. It is equal for equal logs under one {@link Engine#VERSION}, restored, traced or not. */
    public long digest() {
        Digest digest = new Digest()
                .add(moment.now())
                .add(moment.causedAt())
                .add(moment.ordinal())
                .add(screening.passedOver());
        governor.addTo(digest);
        for (Status status : statuses()) {
            digest.add(status.keys())
                    .add(status.openRuns())
                    .add(status.activeAlarms())
                    .add(status.counts().get(Counts.Of.FIRED));
        }
        return digest.toLong();
    }

    /** Short sentences for health: what is suspended, and what has lately been shed or passed over. */
    public List<String> problems() {
        long since = moment.now() - RECENT;
        List<String> problems = new ArrayList<>(governor.problems(since));
        screening.problem(since).ifPresent(problems::add);
        List<String> ofRules = new ArrayList<>();
        for (Rule rule : rulebook.rules.values()) {
            if (rule.suspended() != null) {
                ofRules.add("the rule '" + rule.name() + "' is suspended: " + rule.suspended());
            }
            Warnings.losses(
                            rule.definition(),
                            rule.counts(),
                            what -> rule.counts().isStrainedSince(what, since))
                    .forEach(loss -> ofRules.add("'" + rule.name() + "': " + loss));
        }
        ofRules.stream().limit(MOST_PROBLEMS).forEach(problems::add);
        if (ofRules.size() > MOST_PROBLEMS) {
            problems.add("and " + (ofRules.size() - MOST_PROBLEMS) + " more about rules");
        }
        return problems;
    }

    /** Weighs the state, which takes a walk over all of it. */
    public Usage usage() {
        return governor.usage(screening.passedOver());
    }

    private Status status(Rule rule) {
        Handler<?> handler = rulebook.handlers.get(rule.name());
        return new Status(
                rule.name(),
                handler == null ? 0 : handler.keys().size(),
                handler instanceof PatternHandler pattern ? pattern.openRuns() : 0,
                handler instanceof AlarmHandler alarms ? alarms.activeAlarms() : 0,
                rule.suspended(),
                rule.counts());
    }
}
