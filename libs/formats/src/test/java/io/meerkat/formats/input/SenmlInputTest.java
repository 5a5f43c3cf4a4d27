package io.meerkat.formats.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.model.event.Reading;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SenmlInputTest {
    @Test
    void baseFieldsHoldUntilTheyChangeOrThePackEnds() {
        Decoded decoded = Decoded.of("source: '{name}'", """
                [{"bn":"a/","bt":1767607200.5,"bu":"A","bv":0.1,"bs":10},{"n":"i","v":0.2,"s":5},
                 {"n":"u","u":"V","t":-10,"v":1},{"bn":"b/","n":"on","vb":true}]
                [{"n":"c","vs":"x"},{"n":"d","t":-30,"v":1}]""");

        assertThat(decoded.data())
                .containsExactly(
                        "{'name':'a/i','value':0.3,'sum':15,'unit':'A'}",
                        "{'name':'a/u','value':1.1,'sum':10,'unit':'V'}",
                        "{'name':'b/on','value':true,'sum':10,'unit':'A'}",
                        "{'name':'c','value':'x'}",
                        "{'name':'d','value':1}");
        assertThat(decoded.times())
                .containsExactly(
                        "2026-01-05T10:00:00.500Z",
                        "2026-01-05T09:59:50.500Z",
                        "2026-01-05T10:00:00.500Z",
                        "none",
                        "2026-01-05T09:59:30Z");
    }

    @Test
    void aRecordWithoutAValueHasTheBaseValue() {
        assertThat(Decoded.of("source: s", """
                [{"n":"a","bv":20.5},{"n":"b"},{"n":"c","v":1},{"n":"d","s":3},{"n":"e","vb":true},{"n":"f","bv":0}]""").data())
                .containsExactly(
                        "{'name':'a','value':20.5}",
                        "{'name':'b','value':20.5}",
                        "{'name':'c','value':21.5}",
                        "{'name':'d','value':20.5,'sum':3}",
                        "{'name':'e','value':true}",
                        "{'name':'f','value':0}");
    }

    @Test
    void aListOfPacksIsReadPackByPack() {
        assertThat(Decoded.of("source: s", "[[{\"bn\":\"a/\",\"n\":\"x\",\"v\":1}],[{\"n\":\"y\",\"v\":2}]]")
                        .data())
                .containsExactly("{'name':'a/x','value':1}", "{'name':'y','value':2}");
    }

    @Test
    void anInputMayUseTheLabelsOrReadPlainJson() {
        String pack = "[{\"bn\":\"tank\",\"n\":\"level\",\"bv\":1,\"v\":2}]";

        Decoded labelled = Decoded.of("source: '{bn}-{n}', fields: {litres: v}", pack);

        assertThat(labelled.readings()).extracting(Reading::source).containsExactly("tank-level");
        assertThat(labelled.values("litres")).containsExactly("3");
        assertThat(Decoded.of("format: json", pack).values("v")).containsExactly("2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [{"v":1}]                          | [0].n: missing
            [{"n":"a"}]                        | needs one of v, vs, vb, vd and s
            [{"n":"a","v":1,"vs":"x"}]         | has v and vs
            [{"n":"a","v":"high"}]             | [0].v: expected a number
            [{"n":"a","v":1,"x_":1}]           | the label 'x_' ends in _
            [{"n":"a","v":1,"bver":11}]        | after version 10
            [{"n":"a","v":1,"t":1.7e12}]       | SenML counts seconds
            """)
    void aRecordThatBreaksTheStandardIsRefused(String pack, String message) {
        assertThatThrownBy(() -> Decoded.of("format: senml", pack)).hasMessageContaining(message);
    }
}
