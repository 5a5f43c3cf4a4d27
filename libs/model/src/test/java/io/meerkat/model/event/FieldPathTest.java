package io.meerkat.model.event;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.model.value.Values;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FieldPathTest {
    private static final Fields DATA = Fields.of(Node.root(Json.parse("""
            {"AM2301": {"Temperature": 3}, "Power": [7, {"on": true}], "Speed Value": 41, "a.b": 1, "a": {"b": 2}, "odd[": 5}""")).object());

    @ParameterizedTest
    @CsvSource({
        "AM2301.Temperature,3",
        "Power[0],7",
        "Power[1].on,true",
        "Speed Value,41",
        "`Speed Value`,41",
        "a.b,1",
        "`a`.b,2",
        "odd[,5",
        "data.Power[0],7",
        "Power[2],",
        "AM2301[0],",
        "Power.on,"
    })
    void findsNestedAndOddlyNamedFields(String path, String value) {
        assertThat(Values.toText(FieldPath.parse(path).read(DATA))).isEqualTo(value);
    }

    @Property(seed = "1", tries = 2000)
    void anyColumnNameCanBeWrittenAsItIs(
            @ForAll @Chars({'a', '.', '[', ']', '0', '-'}) @StringLength(min = 1, max = 8) String name) {
        assertThat(FieldPath.parse(name).read(Fields.of(Map.of(name, "found")))).isEqualTo("found");
    }

    @Property(seed = "2", tries = 1000)
    void aKeyOfSeveralFieldsGivesThemBack(
            @ForAll @Chars({'a', '/', '\\'}) @StringLength(max = 4) String x,
            @ForAll @Chars({'a', '/', '\\'}) @StringLength(max = 4) String y) {
        KeyFields per = new KeyFields(List.of(FieldPath.parse("x"), FieldPath.parse("y")));
        String key = per.join(List.of(x, y));

        assertThat(per.fieldsOf(key)).isEqualTo(Map.of("x", x, "y", y));
        assertThat(per.display(key)).isEqualTo(x + "/" + y);
    }
}
