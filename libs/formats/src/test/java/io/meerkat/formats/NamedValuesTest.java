package io.meerkat.formats;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.event.Fields;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NamedValuesTest {
    private static final List<Set<String>> LEFT_OUT = List.of(Set.of("n0"), Set.of("n1", "n2"));

    /** With so few names, records often repeat, extend, cut short or reorder the ones before them. */
    @Test
    void everyRecordEqualsAnOrdinaryMapWhateverCameBefore() {
        var random = new Random(1);
        var builder = new NamedValues.Builder();
        for (int i = 0; i < 3_000; i++) {
            int kinds = i % 100 == 0 ? 40 : 3;
            Map<String, Object> expected = new LinkedHashMap<>();
            builder.start();
            for (int left = random.nextInt(kinds + 2); left > 0; left--) {
                String name = "n" + random.nextInt(kinds);
                boolean added = builder.addName(name);
                assertThat(added).isEqualTo(!expected.containsKey(name));
                if (added) {
                    Double value = random.nextInt(5) == 0 ? null : random.nextDouble();
                    builder.addValue(value);
                    expected.put(name, value);
                }
            }
            // A damaged record is never built.
            if (random.nextInt(10) > 0) {
                assertAlike(builder.build(), expected, LEFT_OUT.get(random.nextInt(2)));
            }
        }
    }

    private static void assertAlike(NamedValues record, Map<String, Object> expected, Set<String> leftOut) {
        assertThat(expected.equals(record) && record.equals(expected)).isTrue();
        assertThat(record.names()).isEqualTo(List.copyOf(expected.keySet()));
        assertThat(record.containsKey("n0")).isEqualTo(expected.containsKey("n0"));
        expected.keySet().removeAll(leftOut);
        assertThat(record.fieldsWithout(leftOut))
                .hasToString(Fields.of(expected).toString());
    }
}
