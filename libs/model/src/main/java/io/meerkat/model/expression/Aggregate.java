package io.meerkat.model.expression;

/** A summary of the values in a step or a window. */
public enum Aggregate {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX,
    STDDEV,
    MEDIAN,
    SLOPE,
    CHANGES;

    /** Whether it can summarise the events of a step. The others apply only to windows. */
    boolean appliesToSteps() {
        return compareTo(MAX) <= 0;
    }

    Expr.Type typeOver(Expr.Type values) {
        boolean picksAValue = this == MIN || this == MAX || this == AVG || this == MEDIAN;
        return picksAValue && values.isTemporal() ? values : Expr.Type.NUMBER;
    }
}
