package io.meerkat.standalone;

import static io.meerkat.standalone.Call.meerkat;
import static io.meerkat.standalone.Call.write;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LearnTest {
    @TempDir
    Path dir;

    @Test
    void theThresholdLiesMidwayBetweenTheTwoStates() {
        assertThat(learn("type: light, features: [lux]"))
                .isEqualTo(new Call(0, """
                        MODEL  KEY  CONTEXT  STATUS    SAMPLES  INERTIA  SILHOUETTE  SIMPLIFIED  THRESHOLDS
                        m      a    all      accepted  20       0.0      1.000       1.000       lux 60
                        """, "Read 21 rows, 1 of them repeated.\nmodel 'm': 1 of 1 fit accepted.\n"));
    }

    @Test
    void saysWhenHistoryLeftRowsOut() {
        Call call = learn("type: light, features: [lux], history: 6d");

        assertThat(call.code()).isZero();
        assertThat(call.err()).contains("its history, 6d", "lack 14 samples", "history: 20d would cover them all");
    }

    @Test
    void aRefusedFitSaysWhy() {
        assertThat(learn("type: light, features: [lux], history: 2d").out()).containsPattern("too-few .* \\(.*4.*\\)");
    }

    @Test
    void saysWhyNoRowGaveASample() {
        learn("type: ligth, features: [lux]").isRefused("20 rows not of type 'ligth'", "did you mean 'light'");
        learn("type: light, features: [luxx]").isRefused("without a number in 'luxx'", "did you mean 'lux'");
        learn("type: light, features: [lux], per: [room]").isRefused("without the key field 'room'");
        learn("type: light, features: [lux], filter: lux > 500").isRefused("the filter is not true");
        learn("type: light, features: [lux], contexts: [{name: night, from: '00:00', to: '06:00'}]")
                .isRefused("outside every context", "UTC");
    }

    @Test
    void aModelWithoutSamplesDoesNotStopTheOthers() {
        Call call = learn("type: light, features: [lux]}\n---\n{kind: model, name: n, type: heat, features: [c]");

        assertThat(call.code()).isZero();
        assertThat(call.out()).contains("lux 60");
        assertThat(call.err()).contains("warning: no row gave the model 'n' a sample");
    }

    /** On a reading a day for twenty days, by turns 20 and 100. The first is sent again at the end. */
    private Call learn(String properties) {
        String events = IntStream.rangeClosed(0, 20)
                .map(n -> n % 20)
                .mapToObj(n -> """
                        {"id": "%d", "type": "light", "source": "a", "time": "2026-01-%02dT12:00:00Z", "data": {"lux": %d}}
                        """.formatted(n, n + 1, n % 2 == 0 ? 20 : 100))
                .collect(Collectors.joining());
        Path model = write(dir, "model.yaml", "{kind: model, name: m, minSamples: 4, " + properties + "}");
        return meerkat("learn", "-f", model, write(dir, "events.jsonl", events));
    }
}
