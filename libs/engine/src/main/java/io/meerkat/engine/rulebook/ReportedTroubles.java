package io.meerkat.engine.rulebook;

import io.meerkat.engine.rule.Troubles;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.Trouble;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** The troubles that services report in the log. Each lasts until all its reporters have ended it or stopped renewing it. */
public final class ReportedTroubles {
    /** A longer step of time is an outage in which no report could be renewed, so it counts only as this much. */
    private static final long MAX_STEP_MILLIS = 5_000;

    private record Report(String reporter, Troubles.Kind kind, String key) {}

    private final Troubles troubles;

    /** How much longer each report holds, in the order in which they were last renewed. */
    private final Map<Report, Long> millisLeft = new LinkedHashMap<>();

    public ReportedTroubles(Troubles troubles) {
        this.troubles = troubles;
    }

    public void apply(Trouble trouble) {
        var report = new Report(
                trouble.reporter(), Troubles.Kind.valueOf(trouble.kind().name()), trouble.key());
        if (trouble.millis() > 0) {
            millisLeft.remove(report);
            millisLeft.put(report, trouble.millis());
            troubles.begin(report.kind(), report.key(), trouble::message);
        } else {
            withdraw(report);
        }
    }

    public void passTime(long millis) {
        if (!millisLeft.isEmpty()) {
            millisLeft.replaceAll((report, left) -> left - Math.min(millis, MAX_STEP_MILLIS));
            millisLeft.entrySet().stream()
                    .filter(entry -> entry.getValue() <= 0)
                    .map(Map.Entry::getKey)
                    .toList()
                    .forEach(this::withdraw);
        }
    }

    public void write(SnapshotWriter out) throws IOException {
        out.writeAll(millisLeft.entrySet(), entry -> {
            out.writeText(entry.getKey().reporter());
            out.writeText(entry.getKey().kind().name());
            out.writeText(entry.getKey().key());
            out.writeLong(entry.getValue());
        });
    }

    public void read(SnapshotReader in) throws IOException {
        in.readEach(() -> millisLeft.put(
                new Report(in.readText(), Troubles.Kind.valueOf(in.readText()), in.readText()), in.readLong()));
    }

    private void withdraw(Report report) {
        millisLeft.remove(report);
        if (millisLeft.keySet().stream()
                .noneMatch(other -> other.kind() == report.kind() && other.key().equals(report.key()))) {
            troubles.end(report.kind(), report.key());
        }
    }
}
