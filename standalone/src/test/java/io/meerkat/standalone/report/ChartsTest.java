package io.meerkat.standalone.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.event.CompositeEvent.State;
import io.meerkat.standalone.report.ChartSeries.Point;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChartsTest {
    private final ChartPeriod period = new ChartPeriod(0, 1_000_000);

    @Test
    void lonePeaksSurviveAmongAMillionValuesAndAPauseHasNoPoints() {
        var series = new ChartSeries(period);
        for (int time = 0; time <= 1_000_000; time++) {
            series.add(time, time == 123_456 ? 99 : time == 123_457 ? -99 : time / 100_000 == 7 ? Double.NaN : 0);
        }

        assertThat(series.points())
                .containsSequence(new Point(123_456, 99), new Point(123_457, -99))
                .containsSequence(new Point(699_999, 0), new Point(800_000, 0))
                .hasSizeLessThan(2 * ChartPeriod.COLUMNS);
    }

    @Test
    void anAlarmThatFlapsTakesLittleRoom() {
        var chart = new KeyChart("k", List.of(), period);
        for (int time = 0; time < 500_000; time += 2) {
            chart.addComposite(State.RAISED, time);
            chart.addComposite(State.CLEARED, time + 1);
        }
        var html = new Html();
        chart.writeTo(html, 250_000);

        assertThat(html.toString()).contains("[[0,", ",499999]]").hasSizeLessThan(8000);
    }
}
