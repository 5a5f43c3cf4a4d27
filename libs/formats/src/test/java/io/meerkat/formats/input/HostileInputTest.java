package io.meerkat.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.formats.BadRows;
import io.meerkat.formats.Damage;
import io.meerkat.formats.LimitExceededException;
import io.meerkat.formats.Limits;
import io.meerkat.formats.document.Documents;
import io.meerkat.formats.text.Text;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.value.Json;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostileInputTest {
    private static final Limits SMALL = new Limits(64 << 10, 32, 1 << 20, 2 << 20);
    private static final List<InputDefinition> INPUTS = Stream.of(
                    "source: s",
                    "source: '{id}', time: '{t}', zone: Europe/Madrid, fields: {c: [v, x.v]}, valid: {c: {min: 0}}",
                    "records: r, source: '{id}', missing: [-1], defaults: {n: 0}, interval: 1s",
                    "source: '{topic[1]}', time: '{t}', topics: 'a/#'",
                    "format: senml",
                    "format: xml",
                    "format: value",
                    "format: topic-lines",
                    "format: form",
                    "format: key-value",
                    "format: line-protocol",
                    "time: '{column1}', fields: {c: column3}",
                    "records: 'r.*', source: '{_key}', set: {a: '{topic[0]}-{v}'}, fields: {c: x.v}",
                    "format: csv")
            .map(Decoded::input)
            .toList();
    private static final List<String> SAMPLES = List.of(
            "<?xml version=\"1.0\" encoding=\"ISO-8859-15\"?>\n<!DOCTYPE d PUBLIC \"a\" \"b\">\n<d xmlns:x=\"u\"><?p q?><t>25/01/2026 10:00</t>"
                    + "<r id=\"1\" x:a=\"&#65;\"><v>1,5</v><![CDATA[z]]></r><!-- c --><r id=\"2\"><v>&amp;</v><v/></r></d>",
            "[{\"bn\":\"a\",\"bt\":1.7e9,\"bv\":1,\"n\":\"b\",\"v\":2,\"s\":3},{\"n\":\"c\",\"t\":-5,\"vb\":true}]\n[{\"n\":\"d\",\"vs\":\"e\"}]",
            "a/b c {\"id\":1,\"t\":\"2026-01-05T10:00:00\",\"v\":2}\n1767607200.5 a/d 21.5\na/e (null)\na/f <r id=\"1\"/>\n",
            "{\"o\":[1,[2]],\"r\":[{\"id\":\"a\",\"t\":1767607200,\"x\":{\"v\":1}},{\"id\":2,\"v\":-1}],\"z\":{\"y\":null}}\n{\"r\":[]}",
            "id;t;v\n1;25/10/2026 02:30;\"1,5\"\n2;25/10/2026 02:15;1.234\n",
            "id=a%20b&t=2026-01-05+10:00:00&v=1.5&v=2",
            "id=1,t=1767607200, v=\"a,b\" w=2\nid=2;v=3\n",
            "air,id=a\\ b v=1.5,n=4i,s=\"x\\\"\",ok=t 1767607200000000000\nair v=2\n",
            "      Air\n  id   t                    v\n-----------\n   1   2026-01-05 10:00   4.5\n   2   2026-01-05 10:10\n",
            "2026-01-05 10:00;a;4,5\n2026-01-05 10:10;a;5\n",
            "#datatype,string,long\n#default,_r,\n,result,table,id,t,v\n,,0,a,1767607200,1\n\n,result,table,id,t\n,,1,b,1767607200\n",
            "{\"r\":{\"a\":{\"v\":-nan,\"x\":\"{\\\"v\\\":inf}\"},\"b\":[1]}}\0",
            "-21,5");

    private static void decode(InputDefinition input, byte[] bytes, @Nullable String topic) {
        new InputDecoder(input, SMALL)
                .decode(new Payload(bytes, null, topic, Decoded.NOW), reading -> Json.write(reading.toDocument()));
    }

    @Property(seed = "17", tries = 1000)
    void damagedDataGivesEventsOrAClearError(@ForAll long seed) {
        var random = new Random(seed);
        byte[] damaged = Damage.to(SAMPLES.get(random.nextInt(SAMPLES.size())).getBytes(UTF_8), seed);
        for (InputDefinition input : INPUTS) {
            Damage.isReadOrRefused(() -> decode(input, damaged, random.nextBoolean() ? "a/b" : null));
            Damage.isReadOrRefused(() -> {
                var job = new DecodeJob(input, Limits.FILES, null, null, new BadRows(true));
                new DecodePass(job, reading -> {}).read(Text.of(damaged, Limits.FILES), input.format());
            });
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            source: s  |              | <a>      | nesting
            records: r | <d>          | <a>      | nesting
            records: r | {"o":        | [        | nesting
            records: r | {"r":[       | {"a":    | nesting
            source: s  | <d a="       | x        | event-size
            source: s  | <d><!--      | x        | event-size
            source: s  | <d><![CDATA[ | x        | event-size
            source: s  | <d>          | x        | event-size
            source: s  | <d>          | <a/>     | event-size
            records: r | <d><r>       | <a/>     | event-size
            records: r | {"o":"       | x        | event-size
            source: s  | {"a":"       | x        | event-size
            source: s  | a,b~1,       | x        | event-size
            source: s  | a/b 1~a/b 1  | x        | event-size
            source: s  | a=1&b=       | x        | event-size
            source: s  | a=1,b=       | x        | event-size
            source: s  | m v=1,w=     | 1        | event-size
            source: s  | a b~1 2~3 4~ | 1        | event-size
            source: s  |              | m v=1~   | request-memory
            source: s  |              | a=1~     | request-memory
            source: s  | a b~         | 1 2~     | request-memory
            source: s  | a,b~         | 1,2~     | request-memory
            source: s  |              | {}~      | request-memory
            records: r | {"r":[       | {},      | request-memory
            records: r | <d>          | <r/>     | request-memory
            """)
    void whatNeverEndsIsRefusedByTheNameOfItsLimit(
            String input, @Nullable String start, String repeated, String limit) {
        byte[] bytes = (requireNonNullElse(start, "") + repeated.repeat(300_000))
                .replace('~', '\n')
                .getBytes(UTF_8);

        assertThatThrownBy(() -> decode(Decoded.input(input), bytes, null))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("(the " + limit + " limit)");
    }

    @Test
    void aDocumentThatIsReadWholeIsLimitedByItsMemory() {
        for (String document :
                List.of("[" + "{},".repeat(30_000) + "{}]", "a: [" + "b,".repeat(30_000) + "]", "x".repeat(200_000))) {
            assertThatThrownBy(() -> Documents.parse(document.getBytes(UTF_8), SMALL))
                    .hasMessageContaining("request-memory");
        }
    }
}
