package io.meerkat.standalone.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.backtest.Backtest;
import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FirstPassBacktestTest {
    private static final byte[] RULE = "{kind: rule, name: r, pattern: [{name: a, type: t}]}".getBytes(UTF_8);

    @ParameterizedTest
    @CsvSource({
        "1 2 2 3, 9, 1000, é1 é2 é2 é3",
        "1 2 3 4, 2, 1000, é1 é2",
        "1 3 2 4, 9, 1000,",
        "1 5 2,   2, 1000,",
        "1 2 3 4, 9, 40,",
        "1 2 3 4, 9, 5,"
    })
    void resultsComeOutOnlyIfAllAreThereAndInOrder(String times, long end, long room, String expected) {
        List<String> shown = new ArrayList<>();
        try (var held = new BufferedRows(cells -> shown.add(cells[0]), room)) {
            var backtest = new Backtest(
                    DefinitionFiles.read("r.yaml", RULE), match -> held.add(new String[] {match.key()}), fit -> {});
            var rehearsal = new FirstPassBacktest(backtest::accept, held, end);

            for (String time : times.split(" ", -1)) {
                rehearsal.accept(new Reading(null, "t", "é" + time, Long.valueOf(time), Fields.EMPTY));
            }
            assertThat(shown).isEmpty();

            assertThat(rehearsal.isValid()).isEqualTo(expected != null);
            if (rehearsal.isValid()) {
                held.release();
            }
            assertThat(String.join(" ", shown)).isEqualTo(expected == null ? "" : expected);
        }
    }
}
