package io.meerkat.model.definition;

import io.meerkat.model.value.Node;

/** The kinds of definition, in an order in which each needs only those before it. */
public enum Kind {
    INPUT,
    MODEL,
    ACTION,
    SINK,
    RULE;

    public String spelling() {
        return Node.spelling(this);
    }
}
