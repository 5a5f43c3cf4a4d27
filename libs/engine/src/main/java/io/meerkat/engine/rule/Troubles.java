package io.meerkat.engine.rule;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.model.definition.Definition;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * The troubles that keep Meerkat from seeing events or acting on them, such as an input that is down. Each cause is one
 * entry, however many events it affects, and becomes one of Meerkat's own alarms.
 */
public final class Troubles {
    /** A loss stays a trouble for this long after it last happened. */
    private static final long LOSS_MILLIS = Duration.ofMinutes(10).toMillis();

    /** The kinds of trouble, each with a delay before its alarm. Snapshots hold the names, so those must not change. */
    public enum Kind {
        /** The delay is longer than a reconnection, or a takeover by another receiver, should take. */
        INPUT_DOWN("critical", Duration.ofSeconds(20)),
        INPUT_REJECTS("critical", Duration.ofSeconds(10)),
        OVERLOADED("critical", Duration.ofSeconds(10)),
        LATE("warning", Duration.ZERO),
        SUSPENDED("critical", Duration.ZERO),
        SHEDDING("warning", Duration.ZERO),
        REFUSED("critical", Duration.ZERO),
        UNKNOWN("warning", Duration.ZERO),
        ACTION_FAILED("warning", Duration.ZERO),
        ACTION_RETRYING("warning", Duration.ZERO),
        FINALLY_FAILING("critical", Duration.ZERO),
        SINK_STUCK("warning", Duration.ZERO),
        DISK_FULL("critical", Duration.ZERO),
        DATABASE_REBUILT("warning", Duration.ZERO),
        NO_THRESHOLD("info", Duration.ZERO),
        ACTION_REFUSED("warning", Duration.ZERO),
        SHARD_DOWN("critical", Duration.ZERO),
        /** The delay lets an {@code apply} that has reached the shards reach the overview too. */
        RULE_MISSING("critical", Duration.ofSeconds(30)),
        KEY_SPLIT("critical", Duration.ZERO);

        public final String severity;
        private final long delayMillis;

        Kind(String severity, Duration delay) {
            this.severity = severity;
            this.delayMillis = delay.toMillis();
        }

        /** Returns the reserved name of the built-in rule that raises this kind's alarms. */
        public String rule() {
            return Definition.OWN_RULE_PREFIX + name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** Says that the alarm for a trouble must be raised or, if {@code active} is false, cleared. */
    public record Transition(Kind kind, String key, String message, boolean active) {}

    private static final class Cause {
        final String message;
        final long from;
        long until;
        boolean raised;

        Cause(String message, long from) {
            this.message = message;
            this.from = from;
        }
    }

    private final Map<Kind, Map<String, Cause>> troubles = new EnumMap<>(Kind.class);
    private final LongSupplier clock;

    /** No alarm is due to be raised or cleared before this elapsed time. */
    private long nextChange = Key.LONG_AGO;

    Troubles(LongSupplier clock) {
        this.clock = clock;
    }

    /** Begins a trouble that lasts until it is {@link #end ended}. */
    public void begin(Kind kind, String key, Supplier<String> message) {
        report(kind, key, message, Key.NEVER);
    }

    /** Records a loss, which stays a trouble until it has not happened for ten minutes. */
    public void recordLoss(Kind kind, String key, Supplier<String> message) {
        report(kind, key, message, clock.getAsLong() + LOSS_MILLIS);
    }

    public void end(Kind kind, String key) {
        Cause trouble = of(kind).get(key);
        if (trouble != null) {
            trouble.until = Key.LONG_AGO;
            nextChange = Key.LONG_AGO;
        }
    }

    /** Returns the message of each trouble of one kind, by key. */
    public Map<String, String> messages(Kind kind) {
        Map<String, String> messages = new TreeMap<>();
        of(kind).forEach((key, trouble) -> messages.put(key, trouble.message));
        return messages;
    }

    public List<Transition> takeTransitions() {
        long now = clock.getAsLong();
        if (now < nextChange) {
            return List.of();
        }
        List<Transition> transitions = new ArrayList<>();
        nextChange = Key.NEVER;
        troubles.forEach((kind, byKey) -> {
            byKey.forEach((key, trouble) -> {
                boolean active = trouble.from <= now && now < trouble.until;
                if (active != trouble.raised) {
                    trouble.raised = active;
                    transitions.add(new Transition(kind, key, trouble.message, active));
                }
                if (now < trouble.until) {
                    nextChange = Math.min(nextChange, active ? trouble.until : trouble.from);
                }
            });
            byKey.values().removeIf(trouble -> trouble.until <= now);
        });
        return transitions;
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeAll(List.of(Kind.values()), kind -> {
            out.writeText(kind.name());
            out.writeAll(of(kind).entrySet(), entry -> {
                out.writeText(entry.getKey());
                out.writeText(entry.getValue().message);
                out.writeLong(entry.getValue().from);
                out.writeLong(entry.getValue().until);
                out.writeBoolean(entry.getValue().raised);
            });
        });
    }

    void read(SnapshotReader in) throws IOException {
        in.readEach(() -> {
            Map<String, Cause> byKey = of(Kind.valueOf(in.readText()));
            in.readEach(() -> {
                String key = in.readText();
                Cause trouble = new Cause(in.readText(), in.readLong());
                trouble.until = in.readLong();
                trouble.raised = in.readBoolean();
                byKey.put(key, trouble);
            });
        });
    }

    private void report(Kind kind, String key, Supplier<String> message, long until) {
        Cause trouble = of(kind).get(key);
        if (trouble == null) {
            trouble = new Cause(ValueText.truncate(message.get(), 1_000), clock.getAsLong() + kind.delayMillis);
            of(kind).put(key, trouble);
            nextChange = Key.LONG_AGO;
        }
        trouble.until = Math.max(trouble.until, until);
    }

    private Map<String, Cause> of(Kind kind) {
        return troubles.computeIfAbsent(kind, unused -> new TreeMap<>());
    }
}
