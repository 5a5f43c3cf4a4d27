package io.meerkat.engine.rulebook;

import io.meerkat.engine.rule.Troubles;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.Trouble;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The troubles that services report in the log. Each lasts until all its reporters have ended it or stopped renewing
 * it.
 */
public final class ReportedTroubles {
    /** A longer step of time is an outage in which no report could be renewed, so it counts only as this much. */
    private static final long MAX_STEP_MILLIS = 5_000;

    private static final class Report {
        final String reporter;
        final Troubles.Kind kind;
        final String key;
        long millisLeft;

        Report(String reporter, Troubles.Kind kind, String key, long millisLeft) {
            this.reporter = reporter;
            this.kind = kind;
            this.key = key;
            this.millisLeft = millisLeft;
        }

        boolean hasCauseOf(Report other) {
            return kind == other.kind && key.equals(other.key);
        }
    }

    private final Troubles troubles;
    private final List<Report> reports = new ArrayList<>();

    public ReportedTroubles(Troubles troubles) {
        this.troubles = troubles;
    }

    public void apply(Trouble trouble) {
        var kind = Troubles.Kind.valueOf(trouble.kind().name());
        var report = new Report(trouble.reporter(), kind, trouble.key(), trouble.millis());
        reports.removeIf(earlier -> earlier.hasCauseOf(report) && earlier.reporter.equals(report.reporter));
        if (report.millisLeft > 0) {
            reports.add(report);
            troubles.begin(kind, report.key, trouble::message);
        } else {
            endUnlessReported(report);
        }
    }

    public void passTime(long millis) {
        if (reports.isEmpty()) {
            return;
        }
        reports.forEach(report -> report.millisLeft -= Math.min(millis, MAX_STEP_MILLIS));
        List<Report> lapsed =
                reports.stream().filter(report -> report.millisLeft <= 0).toList();
        reports.removeAll(lapsed);
        lapsed.forEach(this::endUnlessReported);
    }

    public void write(SnapshotWriter out) throws IOException {
        out.writeAll(reports, report -> {
            out.writeText(report.reporter);
            out.writeText(report.kind.name());
            out.writeText(report.key);
            out.writeLong(report.millisLeft);
        });
    }

    public void read(SnapshotReader in) throws IOException {
        in.readEach(() -> reports.add(
                new Report(in.readText(), Troubles.Kind.valueOf(in.readText()), in.readText(), in.readLong())));
    }

    private void endUnlessReported(Report ended) {
        if (reports.stream().noneMatch(ended::hasCauseOf)) {
            troubles.end(ended.kind, ended.key);
        }
    }
}
