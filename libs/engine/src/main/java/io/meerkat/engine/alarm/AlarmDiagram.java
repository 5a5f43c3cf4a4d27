package io.meerkat.engine.alarm;

import io.meerkat.engine.rule.Diagram;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.model.Durations;
import io.meerkat.model.definition.RuleForm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Draws the life cycle of an alarm, with the number of keys at each stage. A hold of zero length is left out. */
public final class AlarmDiagram {
    private final List<AlarmState> alarmStates;
    private final List<Diagram.State> states = new ArrayList<>();
    private final List<Diagram.Edge> edges = new ArrayList<>();

    private AlarmDiagram(List<AlarmState> alarmStates) {
        this.alarmStates = alarmStates;
    }

    /** Counts the keys, if the rule has a handler. */
    public static Diagram of(RuleForm form, @Nullable RuleHandler<?> handler, Stream<? extends Key> keys) {
        var diagram = new AlarmDiagram(
                handler instanceof AlarmHandler running
                        ? keys.map(key -> new AlarmExplainer(running, key).state())
                                .toList()
                        : List.of());
        return form instanceof RuleForm.Condition condition
                ? diagram.draw(condition)
                : diagram.draw((RuleForm.Silence) form);
    }

    private Diagram draw(RuleForm.Silence silence) {
        int heard = state("reporting", "start", alarm -> !alarm.isActive());
        int raised = state("alarm", "alarm", AlarmState::isActive);
        edge(heard, raised, "no " + silence.type() + " " + lasting(silence.silentFor()));
        edge(raised, heard, "the next " + silence.type());
        return new Diagram("silence", states, edges);
    }

    private Diagram draw(RuleForm.Condition condition) {
        boolean holds = !condition.holdFor().isZero();
        boolean lingers = !condition.clearFor().isZero();
        Predicate<AlarmState> holding = alarm -> holds && !alarm.isActive() && alarm.holdingSince != Key.NEVER;
        Predicate<AlarmState> clearing = alarm -> lingers && alarm.isActive() && alarm.clearingSince != Key.NEVER;
        String cause = condition.type() + " where " + condition.when().text();
        String remedy =
                condition.clear() == null ? "no longer so" : condition.clear().text();

        int normal = state("normal", "start", alarm -> !alarm.isActive() && !holding.test(alarm));
        int held = holds ? state("holding", "waiting", holding) : normal;
        int raised = state("alarm", "alarm", alarm -> alarm.isActive() && !clearing.test(alarm));
        if (holds) {
            edge(normal, held, cause);
            edge(held, normal, "no longer so");
        }
        edge(held, raised, holds ? lasting(condition.holdFor()) : cause);
        int cleared = lingers ? state("clearing", "alarm", clearing) : normal;
        edge(raised, cleared, remedy);
        if (lingers) {
            edge(cleared, raised, "a relapse");
            edge(cleared, normal, lasting(condition.clearFor()));
        }
        return new Diagram("condition", states, edges);
    }

    private int state(String name, String kind, Predicate<AlarmState> isIn) {
        states.add(new Diagram.State(
                name, kind, (int) alarmStates.stream().filter(isIn).count()));
        return states.size() - 1;
    }

    private void edge(int from, int to, String label) {
        edges.add(new Diagram.Edge(from, to, label));
    }

    private static String lasting(Duration time) {
        return "for " + Durations.format(time.toMillis());
    }
}
