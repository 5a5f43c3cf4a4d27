package io.meerkat.engine;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.alarm.AlarmHandler;
import io.meerkat.engine.alarm.AlarmView;
import io.meerkat.engine.alarm.SilenceHandler;
import io.meerkat.engine.dispatch.ClockedKey;
import io.meerkat.engine.dispatch.Partition;
import io.meerkat.engine.pattern.PatternHandler;
import io.meerkat.engine.pattern.RunsView;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.Explanation;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.KeyState;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.rule.ValueText;
import io.meerkat.engine.traffic.Traffic;
import io.meerkat.model.Suggestions;
import io.meerkat.model.Times;
import io.meerkat.model.definition.Schedule;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Expr;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Answers "why did it not fire?" for one rule, from the most basic cause to the state of the key. */
final class Explainer {
    private final EngineState parts;
    private final RuleHandler<?> handler;
    private final Rule rule;
    private final Partition partition;

    Explainer(EngineState parts, RuleHandler<?> handler) {
        this.parts = parts;
        this.handler = handler;
        this.rule = handler.rule();
        this.partition = parts.partitions.of(handler);
    }

    Map<String, @Nullable Object> explain(@Nullable String wanted, List<String> warnings) {
        ClockedKey key = rule.definition().enabled() ? find(partition, wanted, this::hasSomethingToSay) : null;
        String shown = key != null ? rule.display(key) : wanted;
        Explanation explanation = new Explanation(rule, key != null ? key.clock() : parts.context.causedAt());
        explanation.detail("openRuns", 0);
        explanation.detail("runs", List.of());
        long deadline = Key.NEVER;
        if (!rule.definition().enabled()) {
            explanation.say("the rule is disabled");
        } else if (rule.suspended() != null) {
            explanation.say("the rule is suspended until it is changed: " + rule.suspended());
        } else {
            deadline = sayWhereItStands(key, wanted, explanation);
            sayWhatKeepsItQuiet(key, shown, explanation);
            sayWhatWasPassedOver(key, shown, explanation);
        }
        Event last = key == null ? null : key.lastEvent();
        Event late = key == null ? null : key.lastLate();
        Map<String, @Nullable Object> document = new LinkedHashMap<>();
        document.put("rule", rule.name());
        document.put("version", rule.version());
        document.put("key", shown);
        document.putAll(explanation.toDocument());
        document.put("clock", key == null ? null : Times.format(key.clock()));
        document.put("nextDeadline", deadline == Key.NEVER ? null : Times.format(deadline));
        document.put("lastEvent", last == null ? null : last.toDocument());
        document.put("lastLateEvent", late == null ? null : late.toDocument());
        document.put("counts", rule.counts().toDocument());
        document.put("warnings", warnings);
        return document;
    }

    /** The keys that the rule knows, as displayed. */
    List<String> knownKeys() {
        return partition.keys().stream()
                .filter(handler::tracks)
                .map(rule::display)
                .sorted()
                .toList();
    }

    private boolean hasSomethingToSay(ClockedKey key) {
        return handler.tracks(key) || key.buffered() > 0 || key.lastLate() != null || handler.state(key) != null;
    }

    /** With none wanted, the one that was heard last. */
    private @Nullable ClockedKey find(Partition among, @Nullable String wanted, Predicate<ClockedKey> fits) {
        return among.keys().stream()
                .filter(key -> (wanted == null || wanted.equals(rule.display(key))) && fits.test(key))
                .max(Comparator.comparingLong(Key::lastOrdinal))
                .orElse(null);
    }

    /** Returns the next deadline. */
    private long sayWhereItStands(@Nullable ClockedKey key, @Nullable String wanted, Explanation explanation) {
        if (key == null) {
            sayWhyUnseen(wanted, explanation);
        } else if (!handler.tracks(key)) {
            explanation.say(
                    handler.state(key) != null
                            ? "the key was retired, and has sent nothing since"
                            : "no event has been judged for this key since the rule was registered");
        } else if (handler instanceof AlarmHandler alarms) {
            AlarmView view = new AlarmView(alarms, key);
            view.explain(explanation);
            return view.nextDeadline();
        } else {
            new RunsView((PatternHandler) handler, key).explain(explanation);
            return Optional.ofNullable(handler.state(key))
                    .map(KeyState::deadline)
                    .orElse(Key.NEVER);
        }
        return Key.NEVER;
    }

    private void sayWhyUnseen(@Nullable String wanted, Explanation explanation) {
        List<String> types = rule.definition().form().types();
        List<String> known = knownKeys();
        Set<String> seen = parts.traffic.types();
        if (parts.rulebook.isOwn(handler)) {
            explanation.say("Meerkat has had no such trouble");
        } else if (known.isEmpty()
                && types.stream()
                        .noneMatch(type -> seen.contains(type) || type.startsWith(CompositeEvent.TYPE_PREFIX))) {
            explanation.say(Warnings.unseen(String.join(" or ", types), parts.traffic));
        } else if (wanted == null || known.isEmpty()) {
            explanation.say(
                    "no event of type " + String.join(" or ", types) + " has reached the rule since it was registered");
        } else {
            explanation.say("no event has reached the rule for key " + wanted + "; the keys seen are "
                    + Traffic.listFirst(known) + Suggestions.hint(wanted, known));
        }
    }

    private void sayWhatKeepsItQuiet(@Nullable ClockedKey key, @Nullable String shown, Explanation explanation) {
        EvaluationContext moment = parts.context;
        long clock = key != null ? key.clock() : moment.causedAt();
        Schedule schedule = rule.definition().active();
        if (schedule != null && !schedule.isOpen(clock)) {
            explanation.say("the rule is not active until " + explanation.time(schedule.nextChange(clock)));
        }
        long unmute = rule.mutes().until(shown == null ? "" : shown);
        if (unmute != Key.LONG_AGO) {
            explanation.say("it is muted until " + explanation.time(moment.causedAt() + unmute - moment.now()));
        }
        if (key != null && key.outageReason() != null) {
            explanation.say(key.outageReason()
                    + (handler instanceof SilenceHandler
                            ? ", which puts the silence off"
                            : handler instanceof PatternHandler ? ", so absences wait" : ""));
        }
        if (key != null && key.buffered() > 0) {
            explanation.say("lateness is holding back " + ValueText.count(key.buffered(), "event"));
        }
    }

    private void sayWhatWasPassedOver(@Nullable ClockedKey key, @Nullable String shown, Explanation explanation) {
        Expr filter = rule.definition().filter();
        for (Partition before : parts.partitions.beforeFilter(rule.definition())) {
            ClockedKey unfiltered = find(before, shown, each -> each.lastOrdinal() >= rule.createdOrdinal());
            Event event = unfiltered == null ? null : unfiltered.lastEvent();
            boolean reached = key != null
                    && (key.buffered() > 0
                            || key.keptEvents().stream()
                                    .anyMatch(kept -> kept.event().equals(event)));
            if (event != null && !reached && !partition.passes(event, key)) {
                explanation.say("the filter hid the last " + event.type() + " event: "
                        + explanation.describeFilter(requireNonNull(filter), event, key));
            }
        }
        Event late = key == null ? null : key.lastLate();
        if (late != null) {
            explanation.say("an event of " + explanation.time(late.time())
                    + " was late, as its source had sent a newer one, and was not matched");
        }
        if (key != null && key.hadWrongClock()) {
            explanation.say("its last event had a wrong device clock, and took its time from the receiver's");
        }
        Warnings.losses(rule.definition(), rule.counts(), what -> what != RuleCounts.Of.WRONG_CLOCK)
                .forEach(explanation::say);
    }
}
