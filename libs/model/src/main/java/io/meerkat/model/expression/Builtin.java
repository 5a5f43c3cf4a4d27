package io.meerkat.model.expression;

/** A built-in function whose result depends only on its arguments. */
public enum Builtin {
    HAS("has", 1, 1),
    DEFAULT("default", 2, 2),
    ABS("abs", 1, 1),
    ROUND("round", 1, 2),
    STARTS_WITH("startsWith", 2, 2),
    ENDS_WITH("endsWith", 2, 2),
    CONTAINS("contains", 2, 2);

    final String spelling;
    final int fewestArguments;
    final int mostArguments;

    Builtin(String spelling, int fewestArguments, int mostArguments) {
        this.spelling = spelling;
        this.fewestArguments = fewestArguments;
        this.mostArguments = mostArguments;
    }
}
