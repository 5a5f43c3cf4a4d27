package io.meerkat.engine;

import io.meerkat.engine.dispatch.Format1Keys;
import io.meerkat.engine.dispatch.KeySnapshots;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.LogRecord;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Writes an engine's snapshot, and reads snapshots of the current and all earlier formats. */
final class EngineSnapshots {
    /** This goes up whenever the layout changes. Every earlier format must still be read. */
    private static final int FORMAT = 3;

    private EngineSnapshots() {}

    static void write(EngineState state, SnapshotWriter out) throws IOException {
        out.writeInt(FORMAT);
        out.writeBoolean(state.started);
        out.writeLongs(state.now, state.wall);
        state.sequencer.writeTo(out);
        state.outcomes.write(out);
        state.rulebook.write(out);
        out.useEnrichment(state.context.enrichment());
        state.context.write(out);
        state.traffic.write(out);
        state.duplicates.writeTo(out);
        new KeySnapshots(state.partitions, state.dispatcher).write(out);
        state.enforcer.write(out);
        state.invalidRecords.write(out);
        state.reportedTroubles.write(out);
        state.context.normals().write(out);
        state.context.thresholds().writeEarlier(out);
        state.roles.write(out);
        out.flush();
    }

    /** Reads a snapshot into the state of a new engine. */
    static void read(EngineState state, SnapshotReader in) throws IOException {
        int format = in.readInt();
        if (format < 1 || format > FORMAT) {
            throw new Engine.NewerSnapshotException(format);
        }
        state.started = in.readBoolean();
        state.now = in.readLong();
        state.wall = in.readLong();
        state.sequencer.readFrom(in);
        state.outcomes.read(in);
        state.evaluateAt(state.now);
        if (format == 1) {
            readFormat1(state, in);
        } else {
            state.rulebook.read(in, format, state.started);
            in.useEnrichment(state.context.enrichment());
            state.context.read(in);
            state.traffic.read(in, format);
            state.duplicates.readFrom(in);
            new KeySnapshots(state.partitions, state.dispatcher).read(in);
            state.enforcer.read(in);
        }
        state.invalidRecords.read(in);
        if (format >= 3) {
            state.reportedTroubles.read(in);
            state.context.normals().read(in);
            state.context.thresholds().readEarlier(in);
            state.roles.read(in);
        }
        state.muting.findNextEnd();
        state.inhibitions.link();
    }

    /**
     * Reads the body of format 1. It skips the allowances and throttling state of that format, which the engine does
     * not use.
     */
    private static void readFormat1(EngineState state, SnapshotReader in) throws IOException {
        Map<String, Integer> cohortsByName = new LinkedHashMap<>();
        in.readEach(() -> cohortsByName.put(in.readText(), in.readInt()));
        state.rulebook.read(in, 1, state.started);
        for (RuleHandler<?> handler : state.rulebook.handlers()) {
            handler.rule().counts().read(in);
            in.readEventOrNull();
            in.readEach(() -> {
                in.readText();
                in.readLong();
            });
            in.skipNBytes(2 * Long.BYTES + 2);
            handler.rule().mutes().readFormat1(in);
            Optional.ofNullable(in.readTextOrNull()).ifPresent(handler.rule()::suspend);
        }
        state.context.readFormat1(in);
        state.traffic.read(in, 1);
        state.duplicates.readFrom(in);

        Map<RuleHandler<?>, Integer> cohorts = new LinkedHashMap<>();
        cohortsByName.forEach(
                (rule, cohort) -> cohorts.put(state.rulebook.find(rule).orElseThrow(), cohort));
        new Format1Keys(in, state.partitions, state.dispatcher).read(cohorts);
        in.skipNBytes(1 + Long.BYTES);
        in.readEach(in::readText);

        var budget = new LogRecord.Budget("", in.readLong(), in.readLong());
        in.skipNBytes(3 * Long.BYTES + 2);
        in.readEach(() -> in.readEach(in::readText));
        state.enforcer.restore(budget, in.readLong());
        in.skipNBytes(2 * Long.BYTES);
    }
}
