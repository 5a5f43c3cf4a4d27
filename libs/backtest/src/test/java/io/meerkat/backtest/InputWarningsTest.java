package io.meerkat.backtest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import java.util.List;
import org.junit.jupiter.api.Test;

class InputWarningsTest {
    private static List<String> warnings(String input, String when, String... types) {
        String yaml =
                "[{kind: input, name: in, " + input + "}, {kind: rule, name: r, type: fan, when: '" + when + "'}]";
        var backtest = new Backtest(DefinitionFiles.read("all", yaml.getBytes(UTF_8)), composite -> {}, fit -> {});
        for (String type : types) {
            backtest.accept(
                    new Reading(null, type, "s", 1_769_932_800_000L, Fields.of(List.of("v"), new Object[] {"on"})));
        }
        return backtest.finish(null).warnings();
    }

    @Test
    void aComparisonWithWhatTheInputMakesMissingIsWarnedOf() {
        assertThat(warnings("type: fan", "v == \"Unavailable\"", "fan"))
                .anyMatch(warning -> warning.contains("!has(FIELD)"));
        assertThat(warnings("type: fan, missing: [Err]", "v != \"Err\"", "fan"))
                .anyMatch(warning -> warning.contains("\"Err\", which the input 'in'"));
        assertThat(warnings("type: fan, format: json", "v == \"unavailable\"", "fan"))
                .isEmpty();
    }

    @Test
    void aTypeThatDiffersOnlyInCaseOrSpacesIsWarnedOf() {
        assertThat(warnings("type: '{kind}'", "v == \"on\"", "fan", "Fan "))
                .singleElement()
                .asString()
                .contains("'Fan '", "case or spaces");
        assertThat(warnings("type: FAN", "v == \"on\"", "FAN"))
                .anyMatch(warning -> warning.contains("the input 'in' gives events of type 'FAN'"));
    }
}
