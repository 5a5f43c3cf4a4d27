package io.meerkat.engine.rulebook;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.alarm.AlarmHandler;
import io.meerkat.engine.dispatch.ClockedKey;
import io.meerkat.engine.dispatch.EventDispatcher;
import io.meerkat.engine.dispatch.Partitions;
import io.meerkat.engine.rule.Adjustment;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Mutes;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Signal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Starts and ends mutes. A mute of zero length replaces the current one and ends at once, which unmutes. */
public final class Muting {
    private record RuleKey(RuleHandler<?> handler, ClockedKey key) {
        boolean isMuted() {
            return handler.rule().isMuted(key);
        }
    }

    private final EvaluationContext context;
    private final Rulebook rulebook;
    private final Partitions partitions;
    private final EventDispatcher dispatcher;

    private long nextEnd = Key.NEVER;

    public Muting(EvaluationContext context, Rulebook rulebook, Partitions partitions, EventDispatcher dispatcher) {
        this.context = context;
        this.rulebook = rulebook;
        this.partitions = partitions;
        this.dispatcher = dispatcher;
    }

    /** Mutes a rule or one of its keys, and returns 1 if there is such a rule. */
    public int mute(LogRecord.Mute mute) {
        RuleHandler<?> handler = rulebook.findOrOpenOwn(mute.rule()).orElse(null);
        if (handler == null) {
            return 0;
        }
        if (mute.millis() > 0) {
            context.cancelActions(mute.rule(), mute.key(), Signal.Cancel.Reason.MUTED);
        }
        handler.rule().mutes().set(new Mutes.Mute(mute.key(), context.now() + mute.millis(), mute.by(), mute.reason()));
        partitions.of(handler).keys().forEach(handler::refresh);
        if (mute.millis() > 0 && handler instanceof AlarmHandler alarms) {
            alarms.tellQuiet(key ->
                    mute.key() == null || mute.key().equals(handler.rule().display(key)));
        }
        findNextEnd();
        return 1;
    }

    /** Mutes a value in all rules, and returns how many keys of theirs have it. To end a mute, it returns 1 if there was one. */
    public int mute(LogRecord.MuteValue mute) {
        if (mute.millis() == 0 && !context.valueMutes().has(mute.field(), mute.value())) {
            return 0;
        }
        context.valueMutes()
                .set(
                        mute.field(),
                        new Mutes.Mute(mute.value(), context.now() + mute.millis(), mute.by(), mute.reason()));
        findNextEnd();
        if (mute.millis() == 0) {
            return 1;
        }
        List<RuleKey> covered = keysOf(
                List.copyOf(rulebook.handlers()),
                each -> each.handler().tracks(each.key())
                        && mute.value()
                                .equals(each.handler()
                                        .rule()
                                        .fieldsOf(each.key())
                                        .get(mute.field())));
        covered.forEach(this::silence);
        return covered.size();
    }

    /** Applies a change of the tables, which may move keys into a muted building or out of one. */
    public void changeTables(Runnable change) {
        if (context.valueMutes().isEmpty()) {
            change.run();
            return;
        }
        List<RuleKey> before = mutedStates(List.copyOf(rulebook.handlers()));
        change.run();
        release(before);
        Set<RuleKey> known = new HashSet<>(before);
        mutedStates(List.copyOf(rulebook.handlers())).stream()
                .filter(each -> !known.contains(each))
                .forEach(this::silence);
    }

    /** Returns the commands that would set the mutes in force at another site, for the time that they have left. */
    public List<LogRecord.Command> asCommands() {
        List<LogRecord.Command> commands = new ArrayList<>();
        rulebook.allHandlers()
                .map(RuleHandler::rule)
                .forEach(rule -> rule.mutes()
                        .list()
                        .forEach(mute -> commands.add(new LogRecord.Mute(
                                "", rule.name(), mute.key(), left(mute), mute.by(), mute.reason()))));
        context.valueMutes()
                .byField()
                .forEach((field, mutes) -> mutes.list()
                        .forEach(mute -> commands.add(new LogRecord.MuteValue(
                                "", field, requireNonNull(mute.key()), left(mute), mute.by(), mute.reason()))));
        return commands;
    }

    private long left(Mutes.Mute mute) {
        return Math.max(0, mute.until() - context.now());
    }

    /** Returns the elapsed time at which the next mute ends. */
    public long nextEnd() {
        return nextEnd;
    }

    /** Recomputes {@link #nextEnd}, after mutes have come from a snapshot or been deleted with their rule. */
    public void findNextEnd() {
        nextEnd = rulebook.allHandlers()
                .mapToLong(handler -> handler.rule().mutes().nextEnd())
                .reduce(context.valueMutes().nextEnd(), Math::min);
    }

    /** Ends the mutes whose time is up. */
    public void endMutes() {
        long now = context.now();
        boolean ofValue = context.valueMutes().nextEnd() <= now;
        List<RuleHandler<?>> concerned = rulebook.allHandlers()
                .filter(handler -> ofValue || handler.rule().mutes().nextEnd() <= now)
                .toList();
        List<RuleKey> before = mutedStates(concerned);
        context.valueMutes().endBy(now);
        concerned.forEach(handler -> handler.rule().mutes().endBy(now));
        release(before);
        findNextEnd();
    }

    private void silence(RuleKey muted) {
        RuleHandler<?> handler = muted.handler();
        Rule rule = handler.rule();
        handler.refresh(muted.key());
        if (handler instanceof AlarmHandler alarms) {
            alarms.tellQuiet(muted.key());
        }
        // Each cancellation is a message, and a building may have thousands of keys that have never had an alarm.
        boolean mayHaveFired = !(handler instanceof AlarmHandler) || handler.state(muted.key()) != null;
        if (mayHaveFired && rule.definition().output().allActions().findAny().isPresent()) {
            context.cancelActions(rule.name(), rule.display(muted.key()), Signal.Cancel.Reason.MUTED);
        }
    }

    private void release(List<RuleKey> mutedBefore) {
        for (RuleKey each : mutedBefore) {
            if (!each.isMuted()) {
                dispatcher.change(each.key(), () -> each.handler().adjust(each.key(), new Adjustment.Unmuted()));
            }
        }
    }

    private List<RuleKey> mutedStates(List<RuleHandler<?>> handlers) {
        return keysOf(handlers, each -> each.handler().state(each.key()) != null && each.isMuted());
    }

    private List<RuleKey> keysOf(List<RuleHandler<?>> handlers, Predicate<RuleKey> chosen) {
        return handlers.stream()
                .flatMap(handler -> partitions.of(handler).keys().stream().map(key -> new RuleKey(handler, key)))
                .filter(chosen)
                .toList();
    }
}
