package io.meerkat.standalone.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.backtest.Backtest;
import io.meerkat.formats.event.EventDecoder;
import io.meerkat.learning.Fit;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Reading;
import java.io.IOException;
import java.net.URI;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulatedRoadsTest {
    /** Each day of a week, and the weeks in which Madrid's clocks have changed. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-01-05",
                "2026-01-06",
                "2026-01-07",
                "2026-01-08",
                "2026-01-09",
                "2026-01-10",
                "2026-01-11",
                "2026-04-06",
                "2026-11-02"
            })
    void theStoryIsTheSameOnAnyDate(LocalDate today) throws IOException {
        var roads = new SimulatedRoads("", today);
        List<CompositeEvent> jams = new ArrayList<>();
        List<Fit> fits = new ArrayList<>();
        var backtest = new Backtest(ExampleDefinitions.calling(URI.create("http://127.0.0.1:1")), jams::add, fits::add);

        backtest.learnFrom(readings(roads.week(0)));
        Long end = backtest.run(readings(roads.week(1)), null).to();

        assertThat(end)
                .isLessThan(today.atStartOfDay().toInstant(ZoneOffset.UTC).toEpochMilli());
        assertThat(jams).as("one for each simulated jam, and none for the rain").hasSize(12);
        List<Fit> ring = fits.stream()
                .filter(fit -> fit.key().equals("ring-road") && fit.context().equals("morning"))
                .toList();
        assertThat(ring.get(0).inForce().get("speed")).isBetween(57.0, 60.0);
        assertThat(ring.get(1).reason()).contains("silhouette");
        assertThat(ring.get(ring.size() - 1).inForce().get("speed")).isBetween(42.0, 45.0);
        assertThat(fits).filteredOn(fit -> fit.key().equals("avenue")).hasSize(2);
    }

    private static List<Reading> readings(List<SimulatedRoads.Batch> week) {
        return week.stream()
                .flatMap(batch -> batch.readings().stream())
                .map(EventDecoder::reading)
                .toList();
    }
}
