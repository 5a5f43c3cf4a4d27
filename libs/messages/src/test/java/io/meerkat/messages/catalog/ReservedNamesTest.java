package io.meerkat.messages.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.SinkDefinition;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReservedNamesTest {
    private static Map<String, Object> rule(String name) {
        return Map.of("kind", "rule", "name", name, "type", "t", "when", "v > 1");
    }

    @Test
    void aNewRuleCannotTakeTheNameOfOneOfMeerkatsOwnAlarms() {
        assertThatThrownBy(() -> Definition.parse(rule("meerkat.anything")))
                .hasMessageStartingWith("name: 'meerkat.anything' is reserved");
    }

    @Test
    void similarNamesAndOtherKindsAreFree() {
        assertThat(Definition.parse(rule("meerkat-burrow")).name()).isEqualTo("meerkat-burrow");
        assertThat(Definition.parse(Map.of("kind", "input", "name", "meerkat.in", "type", "t")))
                .isInstanceOf(InputDefinition.class);
    }

    @Test
    void aRuleThatWasStoredBeforeItsNameWasReservedStaysInForce() {
        var stored = new DefinitionChange("1", Kind.RULE, "meerkat.old", rule("meerkat.old"), null);

        assertThat(new Catalog().apply(stored)).isInstanceOf(Outcome.Created.class);
    }

    @Test
    void aSinkCanChooseMeerkatsOwnAlarms() {
        var sink = (SinkDefinition) Definition.parse(Map.of(
                "kind", "sink", "name", "s", "rules", "meerkat.late", "http", Map.of("url", "http://127.0.0.1/")));

        assertThat(sink.rules()).containsExactly("meerkat.late");
    }
}
