package io.meerkat.producer.acting;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.meerkat.messages.Message;
import io.meerkat.messages.Position;
import io.meerkat.messages.Signal;
import io.meerkat.messages.execution.Cause;
import io.meerkat.messages.execution.Execution;
import io.meerkat.messages.routing.RouteMessage;
import io.meerkat.messages.routing.RouteNews;
import io.meerkat.messages.routing.Routing;
import io.meerkat.messages.routing.Turn;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Json;
import io.meerkat.producer.backlog.Arrival;
import io.meerkat.producer.backlog.Backlog;
import io.meerkat.producer.backlog.BacklogJournal;
import io.meerkat.producer.backlog.Overflow;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Turns the first of each FINAL into a composite event, and lets its executions into memory while the backlog is within its
 * bound. Past that they are parked in the journal, and let in as room is made. Thread-safe.
 */
final class FinalIntake {

    /** Readings that are older than this when they are judged are an upload, or a device's own backlog. */
    private static final long BACKDATED_MILLIS = 60_000;

    private static final int UNPARKED_AT_ONCE = 256;

    private final Backlog backlog;
    private final BacklogJournal journal;
    private final StateLock state;
    private final Archiver archiver;
    private final Lifecycle lifecycle;
    private final Reports reports;
    private final ClockAdjuster clock;
    private final long bound;
    private final Counter kept;
    private final Counter repeated;

    FinalIntake(
            Backlog backlog,
            BacklogJournal journal,
            StateLock state,
            Archiver archiver,
            Lifecycle lifecycle,
            Reports reports,
            ClockAdjuster clock,
            long bound,
            MeterRegistry meters) {
        this.backlog = backlog;
        this.journal = journal;
        this.state = state;
        this.archiver = archiver;
        this.lifecycle = lifecycle;
        this.reports = reports;
        this.clock = clock;
        this.bound = bound;
        this.kept = counter("kept", meters);
        this.repeated = counter("repeated", meters);
    }

    private static Counter counter(String result, MeterRegistry meters) {
        return Counter.builder("meerkat.producer.finals")
                .description("FINALs from all deciders: the first of each is kept")
                .tag("result", result)
                .register(meters);
    }

    /**
     * Takes in a batch of FINALs. If memory is full and the disk fails too, it throws, and so the stream is read no
     * further.
     */
    void accept(Signal.Finals message) {
        if (journal.failure().isPresent()
                && state.call(() ->
                        backlog.bytes() >= bound || !backlog.overflow().queues().isEmpty())) {
            journal.commitOrThrow();
        }
        List<String> ids = archiver.isForgetful()
                ? message.finals().stream()
                        .flatMap(signal -> Stream.ofNullable(signal.composite()))
                        .map(CompositeEvent::id)
                        .toList()
                : List.of();
        archiver.recalling(() -> ids, 0, () -> {
            for (Signal.Final signal : message.finals()) {
                CompositeEvent event = signal.composite();
                if (event == null) {
                    route(signal, message.engine());
                    continue;
                }
                boolean first = backlog.seen().isNew(event.id(), signal.position(), message.engine());
                if (first) {
                    keep(signal, event, message.engine());
                }
                (first ? kept : repeated).increment();
            }
        });
    }

    /** A record for an execution that is not in memory is either ahead of its FINAL, or for one in the history. */
    void accept(Signal.Actions message) {
        Supplier<List<String>> absent = () -> message.executions().stream()
                .filter(record -> backlog.find(record.id()) == null)
                .map(Execution::cause)
                .filter(cause -> archiver.isForgetful() || backlog.seen().includes(cause))
                .map(Cause::compositeId)
                .toList();
        archiver.recalling(absent, 0, () -> message.executions().forEach(lifecycle::read));
    }

    /** Takes the routes' turn, and makes an execution of each message that it gives. */
    void accept(Turn turn) {
        state.run(() -> {
            Routing routing = backlog.routing();
            for (RouteMessage message : routing.take(turn)) {
                Cause cause = Cause.of(message, routing.epoch(), routing.offset());
                var position = new Position(cause.epoch(), cause.offset(), 0);
                var arrival = new Arrival(
                        cause, List.of(message.action()), json(position, message.event()), false, backlog.served());
                backlog.seen().addMessage(cause.compositeId(), clock.now());
                // The history may have the execution already, and it is asked when the message is let in.
                if (archiver.isForgetful() || backlog.overflow().has(cause.rule()) || !hasRoom(cause.rule())) {
                    park(arrival);
                } else {
                    lifecycle.admit(arrival, false);
                }
            }
        });
    }

    /** A run by hand is never parked, since someone is waiting for it. */
    void accept(Signal.ManualRun run) {
        Cause cause = Cause.ofManualRun(run.action(), run.event(), run.by());
        List<String> ids = archiver.isForgetful() ? List.of(cause.compositeId()) : List.of();
        archiver.recalling(() -> ids, 0, () -> {
            if (!backlog.seen().hasMessage(cause.compositeId())) {
                backlog.seen().addMessage(cause.compositeId(), clock.now());
                String event = json(new Position(cause.epoch(), cause.offset(), 0), run.event());
                lifecycle.admit(new Arrival(cause, List.of(run.action()), event, false, backlog.served()), false);
            }
        });
    }

    /** Lets some parked FINALs in, for each rule that has room, and says whether there were any. */
    boolean unpark() throws IOException {
        boolean any = false;
        for (Overflow.Queue queue : state.call(() -> backlog.overflow().queues())) {
            if (state.call(() -> backlog.bytes() + bound / 32 < limitFor(queue.rule())) && journal.commit()) {
                admit(queue, journal.readParked(queue, UNPARKED_AT_ONCE));
                any = true;
            }
        }
        return any;
    }

    private void admit(Overflow.Queue queue, BacklogJournal.Unparked some) {
        List<Overflow.Parked> finals = some.finals();
        // A peer that had room sooner may have run them already.
        List<String> ids = archiver.hasOnlyItsOwn()
                ? List.of()
                : finals.stream()
                        .map(one -> one.arrival().cause().compositeId())
                        .toList();
        archiver.recalling(() -> ids, archiver.isForgetful() ? 0 : queue.admitted(), () -> {
            long last = finals.isEmpty() ? queue.last() : queue.admitted();
            long executions = 0;
            for (int i = 0; i < finals.size() && hasRoom(queue.rule()); i++) {
                Overflow.Parked next = finals.get(i);
                lifecycle.admit(next.arrival(), backlog.overflow().isClearedLater(next));
                last = next.number();
                executions += next.arrival().actions().size();
            }
            if (last == queue.last() && executions < queue.executions()) {
                reports.tellLost(queue.rule(), queue.executions() - executions);
                executions = queue.executions();
            }
            backlog.overflow().admitted(queue.rule(), last, executions, some.offset());
        });
    }

    /**
     * After a lost tail the log is decided again, at other positions. A raise or a match must not then count twice, so it
     * is known by its id. Other news says how things stand, so a repeat at a new position is heeded.
     */
    private void route(Signal.Final signal, String engine) {
        RouteNews news = requireNonNull(signal.news());
        Position position = signal.position();
        String id = news instanceof RouteNews.Covered covered && !covered.standing()
                ? covered.route() + "/" + covered.alarm().id()
                : position.epoch() + "/" + position.offset() + "/" + position.index() + "/" + news.about();
        if (backlog.seen().isNew(id, position, engine)) {
            backlog.seen().add(id, position, engine, clock.now());
            backlog.routing().reached(position.epoch(), position.offset());
            backlog.routing().apply(news, signal.causedAt());
        }
    }

    private void keep(Signal.Final signal, CompositeEvent event, String engine) {
        Position position = signal.position();
        String json = json(new Message.Composite(position, event, signal.notice()));
        backlog.seen().add(event.id(), position, engine, clock.now());
        backlog.composites().add(json);
        var arrival = new Arrival(
                Cause.of(event, position.epoch(), position.offset(), signal.causedAt()),
                signal.actions(),
                json,
                event.detectedAt() - event.time() > BACKDATED_MILLIS,
                backlog.served());
        boolean clears = event.state() == CompositeEvent.State.CLEARED;
        // A clear needs to be parked only behind its own key. It may be the one that switches a pump off.
        boolean behind = clears
                ? backlog.overflow().hasLaneOf(arrival.cause())
                : backlog.overflow().has(event.rule());
        boolean fits = hasRoom(event.rule()) || (clears && backlog.bytes() < bound - bound / 10);
        if (signal.actions().isEmpty() ? !(behind && clears) : !behind && fits) {
            lifecycle.admit(arrival, false);
            return;
        }
        if (clears) {
            lifecycle.endAlarm(arrival);
        }
        park(arrival);
    }

    private void park(Arrival arrival) {
        backlog.overflow().park(new Overflow.Parked(backlog.nextNumber(), arrival), journal.endOffset());
    }

    private static String json(Position position, CompositeEvent event) {
        return json(new Message.Composite(position, event));
    }

    /** Written as bytes, so that half of a surrogate pair is escaped. */
    private static String json(Message.Composite composite) {
        return new String(Json.MAPPER.writeValueAsBytes(composite), UTF_8);
    }

    private boolean hasRoom(String rule) {
        return backlog.bytes() < limitFor(rule);
    }

    /** The last fifth is kept for clears, and for rules that hold little, so that a flood parks no other's call. */
    private long limitFor(String rule) {
        return backlog.bytesOf(rule) < bound / 64 ? bound : bound - bound / 5;
    }
}
