package io.meerkat.messages.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.model.DefinitionLimits;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DefinitionLimitsTest {
    private static Object rule(String when) {
        return Map.of(
                "kind",
                "rule",
                "name",
                "r",
                "pattern",
                List.of(Map.of("name", "a", "type", "t", "where", when), Map.of("name", "b", "type", "t")));
    }

    @Test
    void eachCanBeLoweredAndIsNamed() {
        Object rule = rule("((v > 1))");

        assertThatThrownBy(() -> Definition.parse(rule, new DefinitionLimits(8, 64, 32, 1)))
                .hasMessageContaining("8 characters (the expression-length limit)");
        assertThatThrownBy(() -> Definition.parse(rule, new DefinitionLimits(9, 2, 32, 1)))
                .hasMessageContaining("2 deep (the expression-depth limit)");
        assertThatThrownBy(() -> Definition.parse(rule, new DefinitionLimits(9, 64, 1, 1)))
                .hasMessageContaining("(the rule-steps limit)");
    }

    @Test
    void whatOneProcessAcceptedUnderHigherLimitsIsInForceAtEvery() {
        Object rule = rule("(".repeat(100) + "s == '" + "x".repeat(5000) + "'" + ")".repeat(100));
        Definition accepted = Definition.parse(rule, new DefinitionLimits(6000, 110, 32, 1));

        assertThatThrownBy(() -> Definition.parse(rule)).hasMessageContaining("4096 characters");
        assertThat(new Catalog().apply(new DefinitionChange("1", Kind.RULE, "r", accepted.document(), null)))
                .isInstanceOf(Outcome.Created.class);
    }
}
