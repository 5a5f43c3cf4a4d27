package io.meerkat.web;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One page of a list.
 *
 * @param items as many as {@code limit} allows
 * @param next the {@code cursor} of the following page, or null at the end
 */
public record Page<T>(List<T> items, @Nullable String next) {
    public <R> Page<R> map(Function<? super T, R> view) {
        return new Page<>(items.stream().<R>map(view).toList(), next);
    }
}
