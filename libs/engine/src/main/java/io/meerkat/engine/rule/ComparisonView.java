package io.meerkat.engine.rule;

import io.meerkat.model.value.Choices;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One test in an expression.
 *
 * @param part {@code when}, {@code clear}, {@code filter} or the name of a step
 * @param expression the test as it was written
 * @param result it is unknown if a value is missing
 * @param values the values that it was about. A missing one is null.
 */
public record ComparisonView(
        String part,
        String expression,
        @Choices({"true", "false", "unknown"}) String result,
        Map<String, @Nullable Object> values) {}
