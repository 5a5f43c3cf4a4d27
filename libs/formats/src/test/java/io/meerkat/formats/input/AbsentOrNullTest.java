package io.meerkat.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.formats.event.EventDecoder;
import io.meerkat.model.event.Reading;
import io.meerkat.model.event.ReadingJson;
import io.meerkat.model.value.Json;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A field that an event lacks keeps its last value in a condition, and one that is null is unknown. */
class AbsentOrNullTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            fields: {c: temp}              | {"h": 1}                  | {'h':1}
            fields: {c: temp}              | {"temp": null}            | {'c':null}
            fields: {c: a.temp}            | {"a": {"h": 1}}           | {'a':{'h':1}}
            fields: {c: a.temp}            | {"a": 5}                  | {'a':5}
            fields: {c: a.temp}            | {"a": {"temp": null}}     | {'a':{'temp':null},'c':null}
            fields: {c: a.temp}            | {"a": null}               | {'a':null,'c':null}
            fields: {c: a.temp}            | {"a.temp": null}          | {'c':null}
            fields: {c: data.temp}         | {"temp": null}            | {'temp':null,'c':null}
            fields: {c: 'a[1]'}            | {"a": [1]}                | {'a':[1]}
            fields: {c: 'a[1]'}            | {"a": [1, null]}          | {'a':[1,null],'c':null}
            fields: {c: [a, b]}            | {"a": null, "b": 2}       | {'c':2}
            fields: {c: [a, b]}            | {"b": null}               | {'c':null}
            missing: [-1, Error]           | {"c": -1, "h": "Error"}   | {'c':null,'h':null}
            valid: {c: {max: 9}}           | {"c": 85}                 | {'c':null}
            valid: {c: {max: 9}}           | {"c": "broken"}           | {'c':null}
            valid: {c: {max: 9}}           | {"h": 1}                  | {'h':1}
            defaults: {c: 0, h: 0}         | {"c": null}               | {'c':null,'h':0}
            source: s                      | <r><c/><h>NaN</h></r>     | {'h':null}
            source: s                      | <r c="" h="1"/>           | {'h':1}
            fields: {c: a.temp}            | <r><a><temp/></a></r>     | {'a':{}}
            missing: ['']                  | <r><c/></r>               | {'c':null}
            source: s                      | unavailable               | {'value':null}
            fields: {total: s, at: t}      | [{"n": "x", "v": null}]   | {'name':'x','value':null}
            fields: {c: v, in: u}          | [{"n": "x", "s": 2}]      | {'name':'x','sum':2}
            source: s                      | [{"n": "x", "s": null}]   | {'name':'x','sum':null}
            """)
    void aMessageLacksWhatItLeavesOutAndHasNullForWhatIsInvalid(String input, String message, String data) {
        assertThat(Decoded.of(input, message).data()).containsExactly(data);
    }

    @Test
    void aRowLacksItsEmptyCellsAndHasNullForTheInvalidOnes() {
        Decoded table = Decoded.of(
                "fields: {c: temp}, missing: [Error], valid: {c: {max: 50}}",
                "temp,h\n1,\n,2\n\"\",NaN\n85,Error\n3, \n");

        assertThat(table.data()).containsExactly("{'c':1}", "{'h':2}", "{'h':null}", "{'c':null,'h':null}", "{'c':3}");
        assertThat(table.readings().get(4).data().names())
                .isSameAs(table.readings().get(0).data().names());
    }

    @Test
    void aDefaultFillsAnEmptyCellButHidesNoInvalidOne() {
        assertThat(Decoded.of("defaults: {c: 0}, missing: [Error]", "c,h\n,1\nError,2\nn/a,3\n")
                        .values("c"))
                .containsExactly("0", "null", "null");
    }

    @Test
    void anInputCanSayThatAnEmptyCellIsUnknown() {
        assertThat(Decoded.of("missing: ['']", "c,h,\n,1,\n").data()).containsExactly("{'c':null,'h':1}");
    }

    @Test
    void everyRowOfATableWithGapsAllOverKeepsItsOwnFields() {
        List<Integer> columns = IntStream.range(0, 10).boxed().toList();
        var text = new StringBuilder(columns.stream().map(i -> "c" + i).collect(Collectors.joining(",")));
        IntStream.range(1, 1024)
                .forEach(row -> text.append(columns.stream()
                        .map(i -> (row >> i & 1) == 0 ? "" : String.valueOf(1 << i))
                        .collect(Collectors.joining(",", "\n", ""))));

        List<Reading> readings = Decoded.of("source: s", text.toString()).readings();

        assertThat(readings).hasSize(1023);
        for (int row = 1; row < 1024; row++) {
            var data = readings.get(row - 1).data();
            assertThat(data.names()).hasSize(Integer.bitCount(row));
            for (int i : columns) {
                assertThat(data.get("c" + i)).isEqualTo((row >> i & 1) == 0 ? null : (Object) (double) (1 << i));
            }
        }
    }

    @Test
    void anElementThatIsAlwaysEmptyIsNotTakenForAMisspeltOne() {
        assertThat(Decoded.of("fields: {c: temp}", "<r><temp/><h>1</h></r>")
                        .report()
                        .warnings())
                .isEmpty();
    }

    @Test
    void aNullSurvivesEventJsonAndTheLog() {
        Reading flat = event("{\"type\": \"t\", \"source\": \"s\", \"c\": null, \"h\": 1}");
        String logged = Json.write(flat);

        assertThat(flat.data().names()).containsExactly("c", "h");
        assertThat(event(Json.write(flat.toDocument()))).isEqualTo(flat);
        assertThat(Json.MAPPER.readValue(logged, Reading.class)).isEqualTo(flat);
        assertThat(ReadingJson.plainSize(flat)).isEqualTo(logged.length());
    }

    private static Reading event(String json) {
        return EventDecoder.decode(json.getBytes(UTF_8)).get(0);
    }
}
