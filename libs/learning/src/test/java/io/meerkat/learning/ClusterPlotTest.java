package io.meerkat.learning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ClusterPlotTest {
    private static final ModelDefinition MODEL = (ModelDefinition)
            Definition.parse(Map.of("kind", "model", "name", "m", "type", "t", "features", List.of("v")));
    private static final long START = 1_800_000_000_000L;

    private final Learner learner = new Learner(MODEL);

    @Test
    void aShareOfTheSamplesIsShownWithItsClusters() {
        IntStream.range(0, 3_000).forEach(i -> remember(i, i < 600 ? 1 : 9));
        assertThat(learner.plot("s", "all").dots()).allMatch(dot -> dot.cluster() == null);
        learner.fitAll();

        ClusterPlot plot = learner.plot("s", "all");

        assertThat(plot.samples()).isEqualTo(3_000);
        assertThat(plot.dots().stream().collect(Collectors.groupingBy(dot -> dot, Collectors.counting())))
                .isEqualTo(
                        Map.of(new ClusterPlot.Dot(List.of(1.0), 0), 200L, new ClusterPlot.Dot(List.of(9.0), 1), 800L));
    }

    @Test
    void theLatestSilhouettesAreKeptAndSurviveARestart() throws IOException {
        List<Fit> made = new ArrayList<>();
        for (int i = 0; i < 130; i++) {
            remember(i, i * i % 17);
            made.addAll(learner.fitAll());
        }
        var bytes = new ByteArrayOutputStream();
        learner.writeTo(new DataOutputStream(bytes));

        List<PastFit> kept = Learner.readFrom(MODEL, new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())))
                .plot("s", "all")
                .fits();

        assertThat(kept).zipSatisfy(made.subList(130 - FitLog.CAPACITY, 130), (past, fit) -> {
            assertThat(past.time()).isEqualTo(fit.time());
            assertThat(past.status()).isEqualTo(fit.status());
            assertThat(past.silhouette()).isCloseTo(fit.clusters().silhouette(), within(1e-4));
            assertThat(past.simplifiedSilhouette()).isCloseTo(fit.clusters().simplifiedSilhouette(), within(1e-4));
        });
    }

    private void remember(long second, double value) {
        learner.remember(new Reading(null, "t", "s", START + second * 1000, Fields.of(Map.of("v", value)))
                .stamp("r", second, START + second * 1000));
    }
}
