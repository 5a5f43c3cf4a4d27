package io.meerkat.system.load;

import io.meerkat.system.deployment.Release;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** One figure for each release that is measured, and their ratio. */
final class SideBySide {
    private SideBySide() {}

    static void report(String figure, ToDoubleFunction<Release> measure) {
        List<Release> releases = Release.measured();
        double[] figures = releases.stream().mapToDouble(measure).toArray();
        if (releases.size() == 1) {
            Report.table("Measure", Release.THIS.name());
            Report.row(figure, figures[0]);
        } else {
            Report.table("Measure", Release.THIS.name(), releases.get(1).name(), "Ratio");
            Report.row(figure, figures[0], figures[1], String.format(Locale.ROOT, "%.2f", figures[0] / figures[1]));
        }
    }
}
