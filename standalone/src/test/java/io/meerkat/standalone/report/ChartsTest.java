package io.meerkat.standalone.report;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class ChartsTest {
    @Example
    void lonePeaksSurviveAmongAMillionValuesAndAPauseBreaksTheLine() {
        var period = new TimeAxis(0, 1_000_000);
        var series = new ChartSeries();
        for (int time = 0; time <= 1_000_000; time++) {
            double value = time == 123_456 ? 99 : time == 123_457 ? -99 : time / 100_000 == 7 ? Double.NaN : 0;
            series.add(period.column(time), value);
        }

        assertThat(series.path(Math::round))
                .contains("L74 0V-99V99V0L75 0", "L419 0M480 0h.1")
                .hasSizeLessThan(4000);
    }

    @Property(seed = "14", tries = 500)
    void anyRangeHasAFewTicksWithinTheChart(
            @ForAll double one, @ForAll double other, @ForAll @IntRange(min = -320, max = 0) int power) {
        double small = other * Math.pow(10, power);
        for (double end : new double[] {small, one + small / 1e3, one}) {
            var scale = new ValueAxis(Math.min(one, end), Math.max(one, end));

            assertThat(scale.ticks())
                    .hasSizeBetween(1, 7)
                    .allSatisfy(tick -> assertThat(scale.share(tick)).isBetween(0.0, 1.0));
        }
    }

    @Property(seed = "15", tries = 500)
    void anyPeriodHasAFewTicksWithinIt(
            @ForAll @LongRange(min = -1L << 45, max = 1L << 45) long from,
            @ForAll @IntRange(min = 11, max = 47) int bits) {
        long to = from + (1L << bits);

        assertThat(new TimeAxis(from, to).ticks().keySet())
                .hasSizeBetween(2, 9)
                .allMatch(time -> time >= from && time <= to);
    }
}
