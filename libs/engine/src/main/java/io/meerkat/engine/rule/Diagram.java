package io.meerkat.engine.rule;

import com.fasterxml.jackson.annotation.JsonTypeName;
import io.meerkat.model.value.Choices;
import java.util.List;

/**
 * A rule's states, for drawing.
 *
 * @param form which of the three forms the rule has
 * @param states from the first to the last
 * @param edges the ways between states
 */
@JsonTypeName("Automaton")
public record Diagram(
        @Choices({"pattern", "condition", "silence"}) String form, List<State> states, List<Edge> edges) {
    /**
     * A state of the automaton.
     *
     * @param name the name of a pattern's step, or of a stage of an alarm
     * @param kind what it stands for
     * @param count a pattern's open runs, or an alarm rule's keys, that are in it
     */
    @JsonTypeName("AutomatonState")
    public record State(
            String name,
            @Choices({"start", "waiting", "match", "alarm"}) String kind,
            int count) {}

    /**
     * A way between two states.
     *
     * @param from an index into {@code states}
     * @param to an index into {@code states}
     * @param label what takes it, in the rule's own words
     */
    @JsonTypeName("AutomatonEdge")
    public record Edge(int from, int to, String label) {}
}
