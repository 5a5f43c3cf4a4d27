package io.meerkat.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.formats.Damage;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.Reading;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonInputTest {
    private static final String FEED = """
            {"feed": {"site": "north", "pm": [
              {"id": 1, "air": {"t": 21.5}},
              {"id": 2, "air": {"t": -127}}
            ]}, "others": [1], "at": "2026-01-05T10:00:00Z"}
            """;
    private static final String FEED_INPUT =
            "records: feed.pm, source: '{feed.site}-{id}', time: '{at}', valid: {air.t: {min: -50}}";

    @Test
    void recordsSeeTheFieldsAroundThem() {
        Decoded decoded = Decoded.of(FEED_INPUT, FEED);

        assertThat(decoded.readings()).extracting(Reading::source).containsExactly("north-1", "north-2");
        assertThat(decoded.times()).containsOnly("2026-01-05T10:00:00Z");
        assertThat(decoded.data())
                .endsWith("{'id':2,'air':{'t':null},'feed':{'site':'north'},'at':'2026-01-05T10:00:00Z'}");
        assertThat(decoded.report().invalidValues()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"a\":1,\"b\":[5]}\n{\"a\":NaN}",
                "[{\"a\":1,\"b\":[5]},{\"a\":null},]",
                "# Export\n{\"a\":1,\"b\":[5]}{\"a\":null}"
            })
    void fieldsAreRenamedAndMayBeAbsent(String json) {
        assertThat(Decoded.of("fields: {x: a, y: 'b[0]'}", json).data())
                .containsExactly("{'b':[5],'x':1,'y':5}", "{'x':null}");
    }

    @Test
    void aMessageWithoutItsTimeIsKept() {
        assertThat(Decoded.of("time: '{at}'", "{\"v\":1}\n{\"at\":1767607200}").times())
                .containsExactly("none", "2026-01-05T10:00:00Z");
    }

    @Test
    void aFieldThatNoMessageHasIsReported() {
        assertThat(Decoded.of("fields: {t: air.tmep}", "{\"air\":{\"temp\":1}}")
                        .report()
                        .warnings())
                .singleElement()
                .asString()
                .contains("did you mean 'air.temp'?");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {"21.38|{'value':21.38}", "on|{'value':'on'}", "true|{'value':true}"})
    void aBareValueIsTheFieldValue(String body, String data) {
        assertThat(Decoded.of("", body).data()).containsExactly(data);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            source: '{id}'              | {"id":1}~{"ID":2}          | line 2, source: the record has no value for 'id'; did you mean 'ID'?
            source: '{id}'              | {"rows":[{"id":1}]}        | add 'records: rows'
            source: '{id}', records: pm | {"pm":[{"id":1},~{"v":2}]} | line 2, pm[1].source:
            records: rwos               | {"rows":[]}                | did you mean 'rows'?
            source: '{id}'              | {"id":{"a":1}}             | line 1, id: expected text or a number
            time: '{at}'                | {"at":"soon"}              | line 1, time: 'soon' is not a time
            format: xls                 | {}                         | expected one of csv, json
            records: r                  | {"r":[{"a":1},~{"a":}]}    | line 2
            """)
    void errorsNameTheRecord(String input, String json, String message) {
        assertThatThrownBy(() -> Decoded.of(input, json.replace('~', '\n')))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aDeviceCannotChooseAReservedType() {
        var input = (InputDefinition) Definition.parse(Map.of("kind", "input", "name", "in", "type", "{kind}"));

        assertThatThrownBy(() -> Decoded.of(input, "{\"kind\":\"rule.fire\"}".getBytes(UTF_8)))
                .hasMessageContaining("is reserved");
    }

    @Property(seed = "9", tries = 3000)
    void aDamagedDocumentGivesReadingsOrAClearError(@ForAll long seed) {
        InputDefinition input = Decoded.input(FEED_INPUT);

        Damage.isReadOrRefused(() -> Decoded.of(input, Damage.to(FEED.getBytes(UTF_8), seed)));
    }

    @Test
    void recordsGetTheFieldsOfEverythingThatTheyLieInEvenThoseThatFollowThem() {
        String json = """
                {"sites": [{"rows": [{"v": 1}, {"v": 2}], "site": "a"}, {"site": "b", "rows": [{"v": 3}]}],
                 "other": [%s0], "at": "2026-01-05T10:00:00Z"}""".formatted("0,".repeat(100_000));

        Decoded decoded = Decoded.of("records: sites.rows, source: '{site}', time: '{at}'", json);

        assertThat(decoded.readings()).extracting(Reading::source).containsExactly("a", "a", "b");
        assertThat(decoded.times()).containsOnly("2026-01-05T10:00:00Z");
        assertThat(decoded.data()).endsWith("{'v':3,'site':'b','at':'2026-01-05T10:00:00Z'}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            21.5        | 21.5
            21,5        | 21.5
            -3          | -3
            －４．５      | -4.5
            (4.5)       | -4.5
            4.5-        | -4.5
            (4)         | '(4)'
            ON          | 'ON'
            true        | true
            "21 C"      | '21 C'
            unavailable | null
            """)
    void aBareValueIsReadAsACellWouldBe(String text, String value) {
        assertThat(Decoded.of("source: s", text + "\n").values("value")).containsExactly(value);
    }
}
