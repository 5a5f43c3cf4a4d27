package io.meerkat.engine.rule;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.context.Binding;
import io.meerkat.engine.context.ContextTerms;
import io.meerkat.engine.context.HistoryPlan;
import io.meerkat.engine.context.LastValueTerms;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.context.UsedThreshold;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.definition.RuleDefinition.ActionChoice;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.model.definition.Schedule;
import io.meerkat.model.definition.Step;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.event.Fields;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Lowering;
import io.meerkat.model.expression.Term;
import io.meerkat.model.value.Node;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One version of a registered rule, ready to run. It evaluates the rule's expressions, and carries the counts and
 * mutes, which pass from one version to the next. Its {@link RuleHandler} decides when it fires.
 */
public final class Rule {
    /** A template can name a long field many times, so its values together are cut to this many characters. */
    private static final int MAX_MESSAGE_VALUE_CHARS = 65_536;

    /** Thrown by a handler to have its rule suspended. */
    public static final class SuspendedException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public SuspendedException(String reason) {
            super(reason);
        }
    }

    private final Registered registered;
    private final long createdOrdinal;
    private final RuleDefinition definition;
    private final EvaluationContext context;
    private final RuleCounts counts;
    private final Mutes mutes;
    private final long bytes;
    private final Lowering<RuleFrame> lowering;
    private final Lowering<RuleFrame> singleEventLowering;
    private final RuleFrame frame = new RuleFrame();
    private final List<FieldPath> carriedFields;
    private final List<Expr.Threshold> thresholdsRead;
    private final List<List<Expr.Threshold>> thresholdsByStep;
    private final IdentityHashMap<Expr, Term<RuleFrame>> lowered = new IdentityHashMap<>();
    private @Nullable String suspended;
    private boolean running;

    /** Whether the site's budget has no room for more states of this rule. */
    private boolean full;

    /** Whether the budget has refused the rule a hold, so that its keys must be evaluated again once there is room. */
    private boolean needsReevaluation;

    /** Creates a version of a rule. {@code plan} is its partition's, and must already include the rule. */
    public Rule(
            Registered registered,
            long createdOrdinal,
            EvaluationContext context,
            HistoryPlan plan,
            @Nullable Rule before) {
        this.registered = registered;
        this.createdOrdinal = createdOrdinal;
        this.definition = (RuleDefinition) registered.definition();
        this.context = context;
        this.mutes = before == null ? new Mutes() : before.mutes;
        this.counts = before == null ? new RuleCounts() : before.counts;
        this.running = definition.enabled();
        this.bytes = SizeEstimates.ofDefinition(definition);
        this.singleEventLowering = ContextTerms.lowering(context.thresholds(), plan, definition.form());
        this.lowering = LastValueTerms.over(
                singleEventLowering,
                definition.form() instanceof RuleForm.Condition condition
                        ? condition.carry().toMillis()
                        : 0);
        this.carriedFields = definition
                .find(Expr.Field.class)
                .map(Expr.Field::path)
                .filter(path -> !isOnlyAMessageName(path.text()))
                .distinct()
                .toList();
        this.thresholdsRead = definition.find(Expr.Threshold.class).toList();
        this.thresholdsByStep = definition.form() instanceof RuleForm.Pattern pattern
                ? pattern.steps().stream().map(Rule::thresholdsIn).toList()
                : List.of();
        counts.carryOver(definition.find(Expr.Field.class).map(Expr::text).collect(Collectors.toSet()));
    }

    /**
     * Returns the ordinal at which the rule's first version was created, which is unique among rules. A rule tracks
     * only the keys that have sent an event since.
     */
    public long createdOrdinal() {
        return createdOrdinal;
    }

    /** Returns the fields that a condition takes from the key's last values when an event lacks them. */
    public List<FieldPath> carriedFields() {
        return carriedFields;
    }

    public RuleDefinition definition() {
        return definition;
    }

    public String name() {
        return definition.name();
    }

    public int version() {
        return registered.version();
    }

    public EvaluationContext context() {
        return context;
    }

    public RuleCounts counts() {
        return counts;
    }

    /** Returns the estimated size of the rule without any state. */
    public long bytes() {
        return bytes;
    }

    public Mutes mutes() {
        return mutes;
    }

    public RuleFrame frame() {
        return frame;
    }

    public Lowering<RuleFrame> lowering() {
        return lowering;
    }

    /** Returns why the rule was suspended, or null if it was not. A new version starts unsuspended. */
    public @Nullable String suspended() {
        return suspended;
    }

    public void suspend(String reason) {
        suspended = reason;
        running = false;
        context.troubles()
                .begin(Troubles.Kind.SUSPENDED, name(), () -> "the rule '" + name() + "' is suspended: " + reason);
    }

    /** Returns whether the rule is enabled and not suspended. */
    public boolean isRunning() {
        return running;
    }

    /** Returns whether the budget has room for the rule to begin another hold. */
    public boolean hasRoom() {
        return !full && !context.meter().isFarOverBudget();
    }

    public void setFull(boolean noRoom) {
        full = noRoom;
    }

    /** Records that the budget kept a hold from beginning. The rule's keys are evaluated again once there is room. */
    public void refuseAlarm() {
        needsReevaluation = true;
        counts.add(RuleCounts.Of.REFUSED_ALARMS, 1);
        reportRefusal();
    }

    public void reportRefusal() {
        context.troubles()
                .recordLoss(
                        Troubles.Kind.REFUSED,
                        name(),
                        () -> "the rule '" + name()
                                + "' cannot raise more alarms, since those under way fill its part of the site's budget");
        context.requestBudgetCheck();
    }

    public boolean needsReevaluation() {
        return needsReevaluation;
    }

    public void setNeedsReevaluation(boolean needed) {
        needsReevaluation = needed;
    }

    /** Counts what the rule has dropped at one of its limits, and reports that as a trouble. */
    public void reportShedding(RuleCounts.Of what, long count, String words) {
        counts.add(what, count);
        if (count > 0) {
            context.troubles().recordLoss(Troubles.Kind.SHEDDING, name(), () -> "the rule '" + name() + "' " + words);
        }
    }

    public String display(Key key) {
        return definition.per().display(key.id());
    }

    public boolean isMuted(Key key) {
        return !mutes.isEmpty() && mutes.until(display(key)) != Key.LONG_AGO;
    }

    public boolean isActiveAt(long time) {
        Schedule schedule = definition.active();
        return schedule == null || schedule.isOpen(time);
    }

    /**
     * Evaluates any part of one of the rule's expressions on the rule's frame. It is too slow for the per-event path.
     */
    public @Nullable Object evaluate(Expr expr) {
        return lowered.computeIfAbsent(expr, lowering::lower).value(frame);
    }

    /** Works like {@link #evaluate}, but takes no field from last values. That is how a filter sees an event. */
    public @Nullable Object evaluateOnSingleEvent(Expr expr) {
        return lowered.computeIfAbsent(expr, singleEventLowering::lower).value(frame);
    }

    /** Returns a digest of what all the rule's composite ids contain. The caller adds the events. */
    public Digest compositeId(Key key, CompositeEvent.State state, long time) {
        return new Digest()
                .add(registered.incarnation())
                .add(key.id())
                .add(state.name())
                .add(time);
    }

    /** Gives a composite event, with its data, message and actions evaluated on the frame as it stands. */
    public CompositeEvent fire(Key key, Conclusion conclusion) {
        RuleDefinition.Output output = definition.output();
        Map<String, String> keyFields = definition.per().fieldsOf(key.id());
        Map<String, @Nullable Object> data = new LinkedHashMap<>();
        output.emit().forEach((name, expr) -> data.put(name, ValueText.asData(expr, evaluate(expr))));
        boolean isRaise = conclusion.state() == CompositeEvent.State.RAISED;
        CompositeEvent composite = new CompositeEvent(
                conclusion.id(),
                name(),
                version(),
                display(key),
                keyFields,
                keyFields.getOrDefault("source", keyFields.isEmpty() ? name() : display(key)),
                conclusion.state(),
                conclusion.time(),
                context.detectedAt(),
                output.severity(),
                message(key, conclusion.state())
                        + (isRaise && conclusion.reason() != null ? " (" + conclusion.reason() + ")" : ""),
                data.isEmpty() ? Fields.EMPTY : Fields.of(data),
                thresholdsUsed(),
                conclusion.steps(),
                conclusion.alarmId(),
                conclusion.reason());
        counts.add(RuleCounts.Of.FIRED, 1);
        context.fire(key, composite, actions(conclusion.state()));
        return composite;
    }

    /** Returns the thresholds that a step's condition reads, with their values on a frame. */
    public List<UsedThreshold> thresholdsOfStep(int step, RuleFrame on) {
        List<Expr.Threshold> read = thresholdsByStep.get(step);
        return read.isEmpty() ? List.of() : lookUp(read, on);
    }

    private String message(Key key, CompositeEvent.State state) {
        RuleDefinition.Message message = definition.output().message();
        if (message == null) {
            return name() + " " + Node.spelling(state) + (key.id().isEmpty() ? "" : " for " + display(key));
        }
        int[] left = {MAX_MESSAGE_VALUE_CHARS};
        return message.template().render(placeholder -> {
            String text =
                    left[0] > 0 ? ValueText.truncate(valueFor(placeholder.name(), message, key, state), left[0]) : "";
            left[0] -= text.length();
            return text;
        });
    }

    private String valueFor(String name, RuleDefinition.Message message, Key key, CompositeEvent.State state) {
        Expr expr = requireNonNull(message.values().get(name));
        Object value = isOnlyAMessageName(name) ? evaluateOnSingleEvent(expr) : evaluate(expr);
        Expr emitted = definition.output().emit().get(name);
        if (value == null && emitted != null) {
            return ValueText.asText(emitted, evaluate(emitted));
        }
        return value == null
                ? builtInMessageValues(display(key), state).getOrDefault(name, "unknown")
                : ValueText.asText(expr, value);
    }

    /** Returns whether a message can use this name even though no event has such a field. */
    public static boolean isMessageName(RuleDefinition definition, String name) {
        return definition.output().emit().containsKey(name)
                || List.of("key", "rule", "state", "severity").contains(name);
    }

    /** Returns whether only the message uses this name. A field of an older event must not hide such a name. */
    private boolean isOnlyAMessageName(String name) {
        return isMessageName(definition, name)
                && Stream.concat(definition.form().conditions(), definition.output().emit().values().stream())
                        .flatMap(Expr::walk)
                        .noneMatch(part -> part.text().equals(name));
    }

    public void write(SnapshotWriter out) throws IOException {
        counts.write(out);
        mutes.write(out);
        out.writeText(suspended);
        out.writeBoolean(full);
        out.writeBoolean(needsReevaluation);
    }

    public void read(SnapshotReader in) throws IOException {
        counts.read(in);
        mutes.read(in);
        Optional.ofNullable(in.readTextOrNull()).ifPresent(this::suspend);
        full = in.readBoolean();
        needsReevaluation = in.readBoolean();
    }

    private Map<String, String> builtInMessageValues(String key, CompositeEvent.State state) {
        return Map.of(
                "key",
                key,
                "rule",
                name(),
                "state",
                Node.spelling(state),
                "severity",
                definition.output().severity());
    }

    private List<String> actions(CompositeEvent.State state) {
        List<ActionChoice> choices = switch (state) {
            case MATCHED, RAISED -> definition.output().actions();
            case REMINDER -> definition.output().onRemind();
            case CLEARED -> definition.output().onClear();
        };
        if (choices.isEmpty()) {
            return List.of();
        }
        return choices.stream()
                .filter(choice -> choice.condition() == null || Objects.equals(evaluate(choice.condition()), true))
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
        List<UsedThreshold> all = new ArrayList<>(lookUp(thresholdsRead, frame));
        Binding match = frame.bound();
        if (match != null) {
            match.chain().forEach(binding -> all.addAll(binding.thresholds()));
        }
        Map<String, Map<String, Double>> used = new TreeMap<>();
        all.forEach(threshold -> used.computeIfAbsent(threshold.model(), unused -> new TreeMap<>())
                .put(threshold.feature(), threshold.value()));
        return used;
    }

    private List<UsedThreshold> lookUp(List<Expr.Threshold> thresholds, RuleFrame on) {
        List<UsedThreshold> known = new ArrayList<>(thresholds.size());
        for (Expr.Threshold threshold : thresholds) {
            if (lowered.computeIfAbsent(threshold, lowering::lower).value(on) instanceof Double value) {
                known.add(new UsedThreshold(threshold.model(), threshold.feature(), value));
            }
        }
        return List.copyOf(known);
    }

    private static List<Expr.Threshold> thresholdsIn(Step step) {
        return Stream.ofNullable(step.where())
                .flatMap(Expr::walk)
                .filter(Expr.Threshold.class::isInstance)
                .map(Expr.Threshold.class::cast)
                .toList();
    }
}
