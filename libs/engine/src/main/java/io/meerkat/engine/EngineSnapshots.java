package io.meerkat.engine;

import io.meerkat.engine.dispatch.Format1Keys;
import io.meerkat.engine.dispatch.KeySnapshots;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import io.meerkat.messages.LogRecord;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The layout of an engine's snapshot, and the reading of those that earlier releases wrote. */
final class EngineSnapshots {
    /** Goes up whenever the layout changes; every earlier one must still be read. */
    private static final int FORMAT = 3;

    private EngineSnapshots() {}

    static void write(EngineState parts, SnapshotWriter out) throws IOException {
        out.writeInt(FORMAT);
        parts.timeline.write(out);
        parts.sequencer.writeTo(out);
        parts.outcomes.write(out);
        parts.rulebook.write(out);
        parts.moment.write(out);
        parts.traffic.write(out);
        parts.retries.writeTo(out);
        new KeySnapshots(parts.partitions, parts.dispatcher).write(out);
        parts.governor.write(out);
        parts.screening.write(out);
        parts.reported.write(out);
        out.flush();
    }

    /** Fills the parts of a new engine. */
    static void read(EngineState parts, SnapshotReader in) throws IOException {
        int format = in.readInt();
        if (format < 1 || format > FORMAT) {
            throw new Engine.NewerSnapshotException(format);
        }
        parts.timeline.read(in);
        parts.sequencer.readFrom(in);
        parts.outcomes.read(in);
        parts.standAt(parts.timeline.now());
        if (format == 1) {
            readFormat1(parts, in);
        } else {
            parts.rulebook.read(in, format, parts.timeline.hasStarted());
            parts.moment.read(in);
            parts.traffic.read(in, format);
            parts.retries.readFrom(in);
            new KeySnapshots(parts.partitions, parts.dispatcher).read(in);
            parts.governor.read(in);
        }
        parts.screening.read(in);
        if (format >= 3) {
            parts.reported.read(in);
        }
        parts.commands.findNextUnmute();
    }

    /** What it has about allowances and throttling, which no longer exist, is read past. */
    private static void readFormat1(EngineState parts, SnapshotReader in) throws IOException {
        Map<String, Integer> cohortsByName = new LinkedHashMap<>();
        in.readEach(() -> cohortsByName.put(in.readText(), in.readInt()));
        parts.rulebook.read(in, 1, parts.timeline.hasStarted());
        for (RuleHandler<?> handler : parts.rulebook.handlers()) {
            handler.rule().counts().read(in);
            in.readEventOrNull();
            in.readEach(() -> {
                in.readText();
                in.readLong();
            });
            in.skipNBytes(2 * Long.BYTES + 2);
            handler.rule().mutes().read(in);
            Optional.ofNullable(in.readTextOrNull()).ifPresent(handler.rule()::suspend);
        }
        parts.moment.readFormat1(in);
        parts.traffic.read(in, 1);
        parts.retries.readFrom(in);

        Map<RuleHandler<?>, Integer> cohorts = new LinkedHashMap<>();
        cohortsByName.forEach(
                (rule, cohort) -> cohorts.put(parts.rulebook.find(rule).orElseThrow(), cohort));
        new Format1Keys(in, parts.partitions, parts.dispatcher).read(cohorts);
        in.skipNBytes(1 + Long.BYTES);
        in.readEach(in::readText);

        var budget = new LogRecord.Budget("", in.readLong(), in.readLong());
        in.skipNBytes(3 * Long.BYTES + 2);
        in.readEach(() -> in.readEach(in::readText));
        parts.governor.restore(budget, in.readLong());
        in.skipNBytes(2 * Long.BYTES);
    }
}
