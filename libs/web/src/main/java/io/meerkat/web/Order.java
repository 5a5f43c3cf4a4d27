package io.meerkat.web;

import io.meerkat.model.value.Node;
import org.jspecify.annotations.Nullable;

/** Which end of a history a list starts from. */
public enum Order {
    OLDEST,
    NEWEST;

    /** An empty parameter counts as absent, because a form sends its empty fields too. */
    public static Order of(@Nullable String parameter) {
        return parameter == null || parameter.isEmpty() ? OLDEST : new Node(parameter, "order").oneOf(Order.class);
    }
}
