package io.meerkat.engine.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Wire;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads what an overview's report tells a shard to do. */
final class RelayedCommands {
    /** A report that seems younger than this is taken as new, since the sites' clocks may differ. */
    private static final long FRESH_MILLIS = 60_000;

    private RelayedCommands() {}

    /** The operators' commands. */
    static Stream<LogRecord.Command> given(Report report, long now) {
        return read(report.commands(), now - report.sentAt());
    }

    /** The mutes that the shard lacks. The others are left out, since setting one also cancels the actions under way. */
    static Stream<LogRecord.Command> missedMutes(Report report, long now, Supplier<List<LogRecord.Command>> own) {
        if (report.mutes().isEmpty()) {
            return Stream.empty();
        }
        Set<Object> known = own.get().stream().map(RelayedCommands::subjectOf).collect(Collectors.toSet());
        return read(report.mutes(), now - report.sentAt()).filter(mute -> !known.contains(subjectOf(mute)));
    }

    private static Stream<LogRecord.Command> read(List<String> commands, long age) {
        return commands.stream()
                .map(command -> (LogRecord.Command) Wire.decode(command.getBytes(UTF_8)))
                .map(command -> age > FRESH_MILLIS ? shortened(command, age) : command);
    }

    /** A mute that has waited at the broker for a shard that was away must still end when it does at the overview. */
    private static LogRecord.Command shortened(LogRecord.Command command, long age) {
        if (command instanceof LogRecord.Mute mute) {
            return new LogRecord.Mute(
                    mute.id(), mute.rule(), mute.key(), Math.max(0, mute.millis() - age), mute.by(), mute.reason());
        }
        if (command instanceof LogRecord.MuteValue mute) {
            return new LogRecord.MuteValue(
                    mute.id(), mute.field(), mute.value(), Math.max(0, mute.millis() - age), mute.by(), mute.reason());
        }
        return command;
    }

    /** Returns the same for two mutes of the same thing. */
    private static Object subjectOf(LogRecord.Command command) {
        if (command instanceof LogRecord.MuteValue mute) {
            return List.of(mute.field(), mute.value());
        }
        return command instanceof LogRecord.Mute mute ? new LogRecord.Mute("", mute.rule(), mute.key(), 0) : command;
    }
}
