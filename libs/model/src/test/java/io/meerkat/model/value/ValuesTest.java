package io.meerkat.model.value;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.event.Fields;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
    @Property(seed = "1", tries = 3000)
    void everyNumberKeepsTheSpellingThatItWasSentIn(@ForAll("literals") String literal) {
        Object value = Json.parse(literal);

        assertThat(Values.toText(value)).isEqualTo(literal);
        assertThat(Json.write(Fields.of(Map.of("v", value)))).isEqualTo("{\"v\":" + literal + "}");
        assertThat(Values.toNumber(value)).isEqualTo(Double.parseDouble(literal));
    }

    @Provide
    Arbitrary<String> literals() {
        return Arbitraries.randomValue(random -> (random.nextInt(4) == 0 ? "-" : "")
                + (random.nextInt(3) == 0 ? "0" : 1 + random.nextInt(9) + digits(random, random.nextInt(22)))
                + (random.nextBoolean()
                        ? ""
                        : "." + "0".repeat(random.nextInt(3) * random.nextInt(6))
                                + digits(random, 1 + random.nextInt(6)))
                + (random.nextInt(8) == 0 ? "e-" + random.nextInt(20) : ""));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", " ", "err", "1d", "1f", "0x10", "NaN", "Infinity", "1e", "1e999", ".", "-", "1,5", "1 2"})
    void textThatOnlyJavaWouldReadIsNoNumber(String text) {
        assertThat(Values.toNumber(text)).isNaN();
    }

    private static String digits(Random random, int count) {
        return random.ints(count, 0, 10).mapToObj(Integer::toString).collect(Collectors.joining());
    }
}
