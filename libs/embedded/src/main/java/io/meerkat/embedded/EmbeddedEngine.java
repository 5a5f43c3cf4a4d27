package io.meerkat.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.backtest.Backtest;
import io.meerkat.engine.Engine;
import io.meerkat.engine.Inspector;
import io.meerkat.engine.rule.Decision;
import io.meerkat.formats.Limits;
import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.formats.definition.DefinitionFolders;
import io.meerkat.formats.event.EventDecoder;
import io.meerkat.formats.event.LocalEventTimes;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Stamp;
import io.meerkat.messages.catalog.Catalog;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Reading;
import io.meerkat.sequencer.Release;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Meerkat's rules and models inside another program. Definitions and events go in, and each call returns the composite
 * events that it caused. It runs no actions, routes or sinks.
 *
 * <p>It has no clock or thread: time passes only when a call gives a later {@code now}, and an earlier one counts as no
 * time having passed. So equal calls in equal order give equal results. It is not thread-safe.
 *
 * <p>A call that throws a {@link BadInputException} has changed nothing.
 */
public final class EmbeddedEngine {
    private static final String RECEIVER = "embedded";
    private static final long NOT_STARTED = -1;
    private static final Instant LAST_TIME = Instant.parse("9999-12-31T23:59:59Z");

    private final Engine engine;
    private final ThresholdModels models = new ThresholdModels();

    /** A copy of the engine's definitions, on which a change can be tried first. */
    private Catalog catalog;

    private List<String> fileWarnings = List.of();

    /** The first time that the caller gave, and the latest. */
    private long origin = NOT_STARTED;

    private long clock = NOT_STARTED;
    private long events;
    private long revisions;

    /** Makes an engine that has no definitions yet. */
    public EmbeddedEngine() {
        this(Engine.live());
    }

    private EmbeddedEngine(Engine engine) {
        this.engine = engine;
        this.catalog = DefinitionPlan.catalogOf(engine);
    }

    /**
     * Makes these the definitions in force, in YAML or JSON. Those that are unchanged keep their state, edited ones keep
     * what they can, and any others are deleted. That can raise or clear alarms.
     */
    public List<CompositeEvent> define(String definitions) {
        return replaceDefinitions(DefinitionFiles.read("", definitions.getBytes(UTF_8)), List.of());
    }

    /** Works like {@link #define(String)}, for files, or folders with their subfolders. */
    public List<CompositeEvent> define(Path... paths) {
        List<String> warnings = new ArrayList<>();
        return replaceDefinitions(
                DefinitionFiles.read(
                        DefinitionFolders.filesOf(DefinitionFolders.withSubfolders(List.of(paths))), warnings::add),
                warnings);
    }

    /** Advances to {@code now}, and takes events that arrived then: one in JSON, a list of them, or JSON Lines. */
    public List<CompositeEvent> accept(Instant now, String json) {
        long time = clockAt(now);
        return receive(time, decode(json, time));
    }

    /**
     * Advances to {@code now}, and takes one event that arrived then. The map has what the event's JSON would have, and
     * may also hold an {@link Instant}.
     */
    public List<CompositeEvent> accept(Instant now, Map<String, ? extends @Nullable Object> event) {
        long time = clockAt(now);
        var local = new LocalEventTimes(catalog.calendar(), time);
        return receive(time, List.of(EventDecoder.reading(PlainValues.of(event), Limits.FILES, local)));
    }

    /** Lets time pass with no event, so that holds, silences and reminders can fall due. */
    public List<CompositeEvent> advanceTo(Instant now) {
        return receive(clockAt(now), List.of());
    }

    /** Works like {@link #advanceTo}, for a time in which the program was not listening. It does not count as silence. */
    public List<CompositeEvent> resumeAt(Instant now) {
        long time = clockAt(now);
        var results = new Results();
        release(time, clock == NOT_STARTED ? 0 : time - clock, List.of(), results);
        return results.composites;
    }

    /** Has the models learn from past events, which no rule sees. Each needs its time, and the oldest must come first. */
    public List<CompositeEvent> learnFrom(String json) {
        var results = new Results();
        applyAll(models.learnFrom(decode(json, null), catalog, engine.inspect().enrichment()), results);
        return results.composites;
    }

    /** Sets how much state the rules may hold before some is shed. It is 32 MiB at first. */
    public List<CompositeEvent> limitMemory(long bytes) {
        var budget = new LogRecord.Budget(RECEIVER, bytes, LogRecord.Budget.DEFAULT.steps());
        if (!budget.isInRange()) {
            throw new BadInputException("bytes", "must be from 1 MiB to 1 TiB, and is " + bytes);
        }
        var results = new Results();
        engine.apply(budget, results);
        return results.composites;
    }

    /** Says what looks mistaken, given the events so far, such as a rule that reads a field which none of them has. */
    public List<String> warnings() {
        Inspector state = engine.inspect();
        List<String> warnings = new ArrayList<>(fileWarnings);
        state.statuses().forEach(status -> warnings.addAll(Backtest.warnings(state, status, Stream.empty())));
        return warnings;
    }

    /** Returns the summary of the rules' state by which deciders check that they agree. It survives a restore. */
    public long digest() {
        return engine.inspect().digest();
    }

    /** Writes the whole state, with the definitions and all that the models have learned. It leaves the stream open. */
    public void snapshot(OutputStream target) throws IOException {
        SnapshotEnvelope.write(target, out -> {
            engine.snapshot(out);
            for (long number : new long[] {origin, clock, events, revisions}) {
                out.writeLong(number);
            }
            models.writeTo(out);
        });
    }

    /**
     * Returns an engine that answers every call just as the one that wrote the snapshot would. It leaves the stream open.
     *
     * @throws IOException also if the snapshot is damaged, is cut short or comes from a later release
     */
    public static EmbeddedEngine restore(InputStream source) throws IOException {
        DataInputStream in = SnapshotEnvelope.open(source);
        var restored = new EmbeddedEngine(Engine.restore(in));
        restored.origin = in.readLong();
        restored.clock = in.readLong();
        restored.events = in.readLong();
        restored.revisions = in.readLong();
        restored.models.readFrom(in, restored.catalog);
        return restored;
    }

    private List<CompositeEvent> replaceDefinitions(List<Definition> definitions, List<String> warnings) {
        var plan = new DefinitionPlan(DefinitionPlan.catalogOf(engine), definitions, revisions);
        catalog = plan.catalog();
        revisions += plan.changes().size();
        fileWarnings = warnings;

        var results = new Results();
        applyAll(plan.changes(), results);
        applyAll(models.follow(catalog), results);
        return results.composites;
    }

    private List<Reading> decode(String json, @Nullable Long received) {
        List<Reading> readings = new ArrayList<>();
        EventDecoder.decode(
                new ByteArrayInputStream(json.getBytes(UTF_8)),
                Limits.FILES,
                new LocalEventTimes(catalog.calendar(), received),
                readings::add);
        return readings;
    }

    private long clockAt(Instant now) {
        if (now.isBefore(Instant.EPOCH) || now.isAfter(LAST_TIME)) {
            throw new BadInputException("now", "must be in the years 1970 to 9999, and is " + now);
        }
        return Math.max(clock, now.toEpochMilli());
    }

    private List<CompositeEvent> receive(long time, List<Reading> readings) {
        var results = new Results();
        // A deadline must be judged by the thresholds of its own time, however far the caller jumps.
        while (models.nextCheck() <= time) {
            release(Math.max(clock, models.nextCheck()), 0, List.of(), results);
        }
        release(time, 0, readings, results);
        return results.composites;
    }

    /** Does the work of a receiver and of the sequencer. With only one sender, there is nothing to put in order. */
    private void release(long time, long gap, List<Reading> readings, Results results) {
        origin = origin == NOT_STARTED ? time : origin;
        clock = time;
        var stamp = new Stamp(RECEIVER, time, time - origin, List.of());
        if (readings.isEmpty()) {
            engine.apply(
                    new LogRecord.Tick(stamp), new Release(stamp.elapsed(), time, gap, 0, null, false, stamp), results);
            applyAll(models.advance(time), results);
            return;
        }

        var batch = new LogRecord.EventBatch(stamp, events + 1, readings, /* actions= */ true);
        events += readings.size();
        applyAll(models.observe(batch, engine.inspect().enrichment()), results);
        engine.apply(batch, new Release(stamp.elapsed(), time, gap, 0, batch, false, stamp), results);
    }

    private void applyAll(List<? extends LogRecord> records, Results results) {
        records.forEach(record -> engine.apply(record, results));
    }

    /** The composite events of one call. */
    private static final class Results implements Consumer<Decision> {
        private final List<CompositeEvent> composites = new ArrayList<>();

        @Override
        public void accept(Decision decision) {
            if (decision instanceof Decision.Fired fired) {
                composites.add(fired.composite());
            }
        }
    }
}
