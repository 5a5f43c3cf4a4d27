package io.meerkat.engine.dispatch;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.pattern.PatternHandler;
import io.meerkat.engine.rule.KeyState;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import java.io.IOException;
import java.util.List;

/**
 * Writes and reads the health of the inputs, and every partition's keys with their states. The rules must be read
 * first.
 */
public record KeySnapshots(Partitions partitions, EventDispatcher dispatcher) {
    public void write(SnapshotWriter out) throws IOException {
        dispatcher.inputs.write(out);

        partitions.blindRules.write(out);
        for (Partition partition : partitions.all()) {
            out.writeBoolean(partition.limit.isFull());
            for (PatternHandler pattern : patternsOf(partition)) {
                pattern.writeTotals(out);
            }
            out.writeAll(partition.keys(), key -> {
                out.writeText(key.id());
                out.writeLong(key.serial);
                key.write(out);
                out.writeAll(key.states(), state -> {
                    out.writeLong(state.handler().rule().createdOrdinal());
                    state.write(out);
                });
            });
        }
    }

    public void read(SnapshotReader in) throws IOException {
        dispatcher.inputs.read(in, 2);
        partitions.blindRules.read(in);
        for (Partition partition : partitions.all()) {
            partition.limit.setFull(in.readBoolean());
            for (PatternHandler pattern : patternsOf(partition)) {
                pattern.readTotals(in);
            }
            in.readEach(() -> {
                ClockedKey key = partition.keys.add(in.readText(), new ClockedKey(partition, in.readLong()));
                key.read(in, dispatcher.inputs);
                in.readEach(() -> {
                    RuleHandler<?> handler = requireNonNull(partitions.handlerCreatedAt(in.readLong()));
                    KeyState state = handler.newState();
                    state.read(in);
                    handler.restore(key, state);
                });
                partition.reschedule(key);
            });
        }
    }

    private static List<PatternHandler> patternsOf(Partition partition) {
        return RuleHandler.only(PatternHandler.class, partition.handlers()).toList();
    }
}
