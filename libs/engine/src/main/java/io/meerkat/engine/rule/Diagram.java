package io.meerkat.engine.rule;

import java.util.List;

/**
 * A rule's automaton, for drawing.
 *
 * @param form {@code pattern}, {@code condition} or {@code silence}
 * @param states from the first to the last
 */
public record Diagram(String form, List<State> states, List<Edge> edges) {
    /**
     * A state of the automaton.
     *
     * @param kind {@code start}, {@code waiting}, {@code match} or {@code alarm}
     * @param count a pattern's open runs, or an alarm rule's keys, that are in it
     */
    public record State(String name, String kind, int count) {}

    /**
     * A way between two states, which are named by their index.
     *
     * @param label what takes it, in the rule's own words
     */
    public record Edge(int from, int to, String label) {}
}
