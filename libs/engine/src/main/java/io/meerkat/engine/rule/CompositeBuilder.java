package io.meerkat.engine.rule;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.context.Binding;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.context.UsedThreshold;
import io.meerkat.engine.normal.AssessmentText;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.Digest;
import io.meerkat.model.Durations;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.definition.RuleDefinition.ActionChoice;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.model.event.Acknowledgement;
import io.meerkat.model.event.Assessment;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.ExcursionSummary;
import io.meerkat.model.event.Fields;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.value.Node;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the composite events of one rule: their ids, data, messages, thresholds and actions. */
public final class CompositeBuilder {
    /** A template can name a long field many times, so its values together are cut to this many characters. */
    private static final int MAX_MESSAGE_VALUE_CHARS = 65_536;

    private final Rule rule;
    private final RuleDefinition definition;
    private final String incarnation;
    private final List<Expr.Threshold> thresholdsRead;
    private final List<String> normalModelsRead;
    private final List<List<Expr.Threshold>> thresholdsByStep;

    CompositeBuilder(Rule rule, Registered registered) {
        this.rule = rule;
        this.definition = (RuleDefinition) registered.definition();
        this.incarnation = registered.incarnation();
        this.thresholdsRead = definition.find(Expr.Threshold.class).toList();
        this.normalModelsRead = definition
                .find(Expr.Unusual.class)
                .map(Expr.Unusual::model)
                .distinct()
                .toList();
        this.thresholdsByStep = definition.form() instanceof RuleForm.Pattern pattern
                ? pattern.steps().stream()
                        .map(step -> Stream.ofNullable(step.where())
                                .flatMap(where -> where.find(Expr.Threshold.class))
                                .toList())
                        .toList()
                : List.of();
    }

    /** Returns a digest of what all the rule's composite ids contain. The caller adds the events. */
    public Digest id(Key key, CompositeEvent.State state, long time) {
        return new Digest().add(incarnation).add(key.id()).add(state.name()).add(time);
    }

    /** Gives a composite event, with its data, message and actions evaluated on the frame as it stands. */
    public CompositeEvent fire(Key key, Conclusion conclusion) {
        return fire(key, conclusion, conclusion.state());
    }

    /** Works like {@link #fire(Key, Conclusion)}, but runs the actions of another state. An inhibited alarm runs none. */
    public CompositeEvent fire(Key key, Conclusion conclusion, CompositeEvent.State actsAs) {
        CompositeEvent composite = build(key, conclusion);
        rule.counts().add(RuleCounts.Of.FIRED, conclusion.state() == CompositeEvent.State.ACKNOWLEDGED ? 0 : 1);
        rule.context().fire(key, composite, conclusion.inhibitedBy() == null ? actions(actsAs) : List.of());
        if (conclusion.state() == CompositeEvent.State.MATCHED && rule.context().actionsAllowed()) {
            rule.context().routes().tellNew(composite, null);
        }
        return composite;
    }

    /** Gives a composite event that the same rule has given at a shard, where its actions have run. */
    public void repeat(Key key, CompositeEvent composite) {
        rule.counts().add(RuleCounts.Of.FIRED, 1);
        rule.context().fire(key, composite, List.of());
    }

    /** Returns the composite event that {@link #fire} would give. */
    public CompositeEvent build(Key key, Conclusion conclusion) {
        RuleDefinition.Output output = definition.output();
        Map<String, String> keyFields = definition.per().fieldsOf(key.id());
        Map<String, Object> columns = rule.columnsOf(key);
        Map<String, @Nullable Object> data = new LinkedHashMap<>();
        output.emit().forEach((name, expr) -> data.put(name, ValueText.asData(expr, rule.evaluate(expr))));
        Map<String, Assessment> unusual = assessmentsUsed();
        boolean isRaise = conclusion.state() == CompositeEvent.State.RAISED;
        return new CompositeEvent(
                conclusion.id(),
                rule.name(),
                rule.version(),
                rule.display(key),
                keyFields,
                keyFields.getOrDefault("source", keyFields.isEmpty() ? rule.name() : rule.display(key)),
                conclusion.state(),
                conclusion.time(),
                rule.context().detectedAt(),
                output.severity(),
                message(key, conclusion, columns)
                        + (output.message() == null
                                        && conclusion.acknowledgement() == null
                                        && (conclusion.excursion() == null || output.clearMessage() == null)
                                ? findings(unusual)
                                : "")
                        + (isRaise && conclusion.reason() != null ? " (" + conclusion.reason() + ")" : ""),
                data.isEmpty() ? Fields.EMPTY : Fields.of(data),
                thresholdsUsed(),
                conclusion.steps(),
                conclusion.alarmId(),
                conclusion.reason(),
                columns,
                unusual,
                conclusion.excursion(),
                conclusion.acknowledgement(),
                conclusion.inhibitedBy());
    }

    /** Returns the thresholds that a step's condition reads, with their values on a frame. */
    public List<UsedThreshold> thresholdsOfStep(int step, RuleFrame on) {
        List<Expr.Threshold> read = thresholdsByStep.get(step);
        return read.isEmpty() ? List.of() : lookUp(read, on);
    }

    /** Returns whether a message can use this name even though no event has such a field. */
    public static boolean isMessageName(RuleDefinition definition, String name) {
        return definition.output().emit().containsKey(name)
                || List.of("key", "rule", "state", "severity").contains(name)
                || (definition.output().clearMessage() != null
                        && List.of("duration", "peak").contains(name));
    }

    /** Returns whether only the message uses this name. A field of an older event must not hide such a name. */
    public boolean isOnlyAMessageName(String name) {
        return isMessageName(definition, name)
                && Stream.concat(definition.form().conditions(), definition.output().emit().values().stream())
                        .flatMap(Expr::walk)
                        .noneMatch(part -> part.text().equals(name));
    }

    private String message(Key key, Conclusion conclusion, Map<String, Object> columns) {
        CompositeEvent.State state = conclusion.state();
        RuleDefinition.Output output = definition.output();
        if (state == CompositeEvent.State.ACKNOWLEDGED) {
            return plainMessage(key, state) + inWords(requireNonNull(conclusion.acknowledgement()));
        }
        RuleDefinition.Message message = state == CompositeEvent.State.CLEARED && output.clearMessage() != null
                ? output.clearMessage()
                : output.message();
        if (message == null) {
            return plainMessage(key, state);
        }
        int[] left = {MAX_MESSAGE_VALUE_CHARS};
        return message.template().render(placeholder -> {
            String text = left[0] > 0
                    ? ValueText.truncate(valueFor(placeholder.name(), message, key, conclusion, columns), left[0])
                    : "";
            left[0] -= text.length();
            return text;
        });
    }

    private String plainMessage(Key key, CompositeEvent.State state) {
        return rule.name() + " " + Node.spelling(state) + (key.id().isEmpty() ? "" : " for " + rule.display(key));
    }

    private static String inWords(Acknowledgement answer) {
        return (answer.by() == null ? "" : " by " + answer.by())
                + (answer.verdict() == null ? "" : " as a false alarm")
                + (answer.note() == null ? "" : ": " + answer.note());
    }

    private String valueFor(
            String name, RuleDefinition.Message message, Key key, Conclusion conclusion, Map<String, Object> columns) {
        Expr expr = requireNonNull(message.values().get(name));
        Object value = isOnlyAMessageName(name) ? rule.evaluateOnSingleEvent(expr) : rule.evaluate(expr);
        Expr emitted = definition.output().emit().get(name);
        if (value == null && emitted != null) {
            return ValueText.asText(
                    emitted, rule.evaluate(emitted), rule.context().zone());
        }
        if (value != null) {
            return ValueText.asText(expr, value, rule.context().zone());
        }
        ExcursionSummary excursion = conclusion.excursion();
        if (excursion != null && name.equals("duration")) {
            return Durations.format(Math.round(excursion.duration()) * 1000);
        }
        if (excursion != null && excursion.peak() != null && name.equals("peak")) {
            return ValueText.rounded(excursion.peak());
        }
        return switch (name) {
            case "key" -> rule.display(key);
            case "rule" -> rule.name();
            case "state" -> Node.spelling(conclusion.state());
            case "severity" -> definition.output().severity();
            default ->
                columns.containsKey(name)
                        ? ValueText.asText(
                                expr, columns.get(name), rule.context().zone())
                        : "unknown";
        };
    }

    private List<String> actions(CompositeEvent.State state) {
        List<ActionChoice> choices = switch (state) {
            case MATCHED, RAISED -> definition.output().actions();
            case REMINDER -> definition.output().onRemind();
            case CLEARED -> definition.output().onClear();
            case ACKNOWLEDGED -> List.of();
        };
        if (choices.isEmpty()) {
            return List.of();
        }
        return choices.stream()
                .filter(choice -> choice.condition() == null || Objects.equals(rule.evaluate(choice.condition()), true))
                .map(ActionChoice::name)
                .distinct()
                .toList();
    }

    /**
     * Returns the thresholds behind a composite event. If a match's events met different values of one, the last
     * counts.
     */
    private Map<String, Map<String, Double>> thresholdsUsed() {
        if (thresholdsRead.isEmpty()) {
            return Map.of();
        }
        List<UsedThreshold> all = new ArrayList<>(lookUp(thresholdsRead, rule.frame()));
        Binding match = rule.frame().bound();
        if (match != null) {
            match.chain().forEach(binding -> all.addAll(binding.thresholds()));
        }
        Map<String, Map<String, Double>> used = new TreeMap<>();
        all.forEach(threshold -> used.computeIfAbsent(threshold.model(), unused -> new TreeMap<>())
                .put(threshold.feature(), threshold.value()));
        return used;
    }

    /** Returns the assessments behind a composite event. Of a match's events, the most unusual counts. */
    private Map<String, Assessment> assessmentsUsed() {
        if (normalModelsRead.isEmpty()) {
            return Map.of();
        }
        Binding match = rule.frame().bound();
        Stream<Event> events = match == null
                ? Stream.ofNullable(rule.frame().event())
                : match.chain().stream().map(Binding::event);
        Map<String, Assessment> used = new TreeMap<>();
        events.flatMap(event -> event.assessments().entrySet().stream())
                .filter(entry -> normalModelsRead.contains(entry.getKey()))
                .forEach(entry -> used.merge(
                        entry.getKey(),
                        entry.getValue(),
                        BinaryOperator.maxBy(Comparator.comparing(Assessment::score))));
        return used;
    }

    /** Returns what a default message adds about the features that are off. */
    private static String findings(Map<String, Assessment> unusual) {
        String words = unusual.values().stream()
                .filter(assessment -> assessment.score() > 1)
                .map(AssessmentText::of)
                .collect(Collectors.joining("; "));
        return words.isEmpty() ? "" : ": " + words;
    }

    private List<UsedThreshold> lookUp(List<Expr.Threshold> thresholds, RuleFrame on) {
        List<UsedThreshold> known = new ArrayList<>(thresholds.size());
        for (Expr.Threshold threshold : thresholds) {
            if (rule.termOf(threshold).value(on) instanceof Double value) {
                known.add(new UsedThreshold(threshold.model(), threshold.feature(), value));
            }
        }
        return List.copyOf(known);
    }
}
