package io.meerkat.messages.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.value.Json;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActionDefinitionTest {
    private final Catalog catalog = new Catalog();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'delivery': 'at-most-once'                     | http             | missing
            CALL, 'steps': [{CALL}]                        | steps            | not both
            'steps': []                                    | steps            | from 1 to 32
            'steps': ['on']                                | steps[0]         | expected an object
            'steps': [{}]                                  | steps[0]         | exactly one
            'steps': [{CALL, 'wait': '1s'}]                | steps[0]         | exactly one
            'steps': [{CALL}, {'wiat': '1s'}]              | steps[1].wiat    | 'wait'
            'steps': [{'wait': null}]                      | steps[0].wait    | missing
            'steps': [{'wait': '0s'}]                      | steps[0].wait    | longer than 0
            'steps': [{'wait': '31d'}]                     | steps[0].wait    | at most 30d
            'steps': [{'mqtt': {}}]                        | steps[0].mqtt.url | missing
            CALL, 'amqp': {}                               | amqp             | cannot stand beside http
            'mqtt': {}, 'steps': [{CALL}]                  | steps            | not both
            'steps': [{'kafka': {}}]                       | steps[0].kafka   | only a sink
            CALL, 'finally': [{'http': {}}]                | finally[0].http.url | missing
            CALL, 'finally': [{CALL}, {'wait': '1s'}]      | finally          | end with a call
            CALL, 'fallback': 'a'                          | fallback         | its own fallback
            CALL, 'fallback': 'no name'                    | fallback         | not a name
            """)
    void aMistakeIsRefusedWithItsPlaceAndCause(String properties, String place, String cause) {
        assertThatThrownBy(() -> action("a", properties))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(place + ": ", cause);
    }

    @Test
    void aCycleOfFallbacksIsRefusedByName() {
        register("a", "b");
        register("b", "c");

        assertThat(register("c", "a").toString()).contains("Refused", "cycle: c -> a -> b -> c");
    }

    @Test
    void aChainOfFallbacksIsBounded() {
        assertThat(IntStream.range(1, 8).mapToObj(i -> register("a" + i, "a" + (i - 1))))
                .allMatch(Outcome.Created.class::isInstance);
        assertThat(register("a8", "a7").toString()).contains("Refused", "more than 8");
    }

    private Outcome register(String name, String fallback) {
        return catalog.apply(DefinitionChange.put(name, action(name, "CALL, 'fallback': '" + fallback + "'")));
    }

    private static Definition action(String name, String properties) {
        String json = "{'kind': 'action', 'name': '" + name + "', " + properties + "}";
        return Definition.parse(Json.parse(
                json.replace("CALL", "'http': {'url': 'http://pump/on'}").replace('\'', '"')));
    }
}
