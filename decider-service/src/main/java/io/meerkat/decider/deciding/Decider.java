package io.meerkat.decider.deciding;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.BusUnavailableException;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Topic;
import io.meerkat.engine.Engine;
import io.meerkat.engine.Inspector;
import io.meerkat.engine.rule.Decision;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.message.LogRecord;
import io.meerkat.model.message.Message;
import io.meerkat.model.message.Position;
import io.meerkat.model.message.Signal;
import io.meerkat.support.definitions.Applied;
import io.meerkat.support.definitions.Definitions;
import io.meerkat.support.messaging.Follower;
import io.meerkat.support.messaging.Followers;
import io.meerkat.support.messaging.Following;
import io.meerkat.support.messaging.Publisher;
import io.meerkat.support.settings.Settings;
import io.meerkat.support.web.ApiException;
import io.meerkat.support.web.EventStream;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.stereotype.Component;

/** Feeds the log to the engine, publishes what it decides, and lets requests look at it between records. Thread-safe. */
@Component
public final class Decider {
    private static final Logger LOG = LoggerFactory.getLogger(Decider.class);
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    /** How long a read waits for the engine to reach the end of the log, before it shows what there is. */
    private static final Duration READ_PATIENCE = Duration.ofSeconds(2);

    private static final List<Class<? extends LogRecord>> RECORDS = List.of(
            LogRecord.EventBatch.class,
            LogRecord.Tick.class,
            LogRecord.DefinitionChange.class,
            LogRecord.Thresholds.class,
            LogRecord.ActionOutcome.class,
            LogRecord.Command.class);

    /** Used only while holding its monitor. */
    private final Engine engine;

    private final Publisher publisher;
    private final Definitions definitions;
    private final FinalOutbox outbox;
    private final Watchers watchers = new Watchers();
    private final Map<String, CompletableFuture<Integer>> awaited = new ConcurrentHashMap<>();
    private final Counter events;
    private final Counter finals;
    private final Follower follower;

    /** The last record given to the engine, and whether the engine came back from it. Only the follower uses them. */
    private Position applied = new Position(Long.MIN_VALUE, 0, 0);

    private boolean sound = true;

    Decider(
            Settings settings,
            DeciderSettings own,
            Followers followers,
            Publisher publisher,
            @Qualifier("deciderDefinitions") Definitions definitions,
            MeterRegistry meters) {
        Snapshots snapshots = new Snapshots(settings.dataDir().resolve("decider"));
        Optional<Snapshots.Saved> saved = snapshots.load();
        this.engine = saved.map(Snapshots.Saved::engine).orElseGet(Engine::live);
        this.publisher = publisher;
        this.definitions = definitions;
        this.outbox = new FinalOutbox(publisher);
        this.events = meters.counter("meerkat.decider.events");
        this.finals = meters.counter("meerkat.decider.finals");
        Following plan = followers
                .of("decider.engine", Topic.LOG)
                .from(() -> saved.map(Snapshots.Saved::bookmark).orElse(Bookmark.START))
                .on(Message.Marker.class, this::onMarker)
                .checkpoint(own.snapshotEvery(), bookmark -> {
                    synchronized (engine) {
                        snapshots.save(engine, bookmark);
                    }
                });
        RECORDS.forEach(type -> plan.on(type, this::onRecord));
        if (saved.isEmpty() && !definitions.list(Kind.RULE).isEmpty()) {
            plan.onCaughtUp(this::recoverDefinitions);
        }
        this.follower = plan.register();
    }

    /** Looks at the engine once it has read what was in the log when the call began, or has had time to. */
    public <T> T inspect(Function<Inspector, T> question) {
        String id = UUID.randomUUID().toString();
        try {
            await(id, new Message.Marker(id), READ_PATIENCE);
        } catch (BusUnavailableException | ApiException e) {
            LOG.debug("Showing the engine as it is, since the end of the log is out of reach", e);
        }
        return look(question);
    }

    /** Looks at the engine once it has applied a change of definition. */
    public <T> T inspectAfter(Applied change, Function<Inspector, T> question) {
        follower.awaitPosition(change.epoch(), change.offset(), READ_PATIENCE);
        return look(question);
    }

    /** Puts a command, made from a fresh id, in the log, and returns how many things it affected there. */
    public int command(Function<String, LogRecord.Command> command) {
        String id = UUID.randomUUID().toString();
        return await(id, command.apply(id), PATIENCE);
    }

    /** Traces a rule, and sends its signals to the stream until the client leaves. */
    public void watch(String rule, EventStream stream) {
        synchronized (engine) {
            watchers.add(rule, stream);
            engine.trace(rule, true);
        }
        try {
            stream.serve();
        } finally {
            synchronized (engine) {
                engine.trace(rule, watchers.remove(rule, stream));
            }
        }
    }

    private <T> T look(Function<Inspector, T> question) {
        synchronized (engine) {
            return question.apply(engine.inspect());
        }
    }

    private void onRecord(LogRecord record, Delivery delivery) {
        if (!sound) {
            throw new IllegalStateException(
                    "the engine failed in the middle of a record; restart the decider to go on from its snapshot");
        }
        // A record is offered again if its FINALs could not be published, and must not be applied twice.
        Position position = new Position(delivery.epoch(), delivery.offset(), 0);
        if (!position.equals(applied)) {
            List<Decision> decisions;
            sound = false;
            synchronized (engine) {
                decisions = engine.apply(record);
            }
            sound = true;
            applied = position;
            events.increment(
                    record instanceof LogRecord.EventBatch batch
                            ? batch.readings().size()
                            : 0);
            announce(decisions);
        }
        // No snapshot is taken until this returns. So a crash can repeat FINALs, which producers drop, but never lose
        // one.
        outbox.flush();
    }

    private void announce(List<Decision> decisions) {
        int index = 0;
        for (Decision decision : decisions) {
            if (decision instanceof Decision.Fired fired) {
                Position position = new Position(applied.epoch(), applied.offset(), index++);
                outbox.add(new Signal.Final(position, fired.composite(), fired.actions(), fired.causedAt()));
                finals.increment();
                watchers.tell(fired.composite());
            } else if (decision instanceof Decision.Traced traced) {
                // Nothing depends on a trace, so it is not waited for.
                var unused = publisher.publish(Topic.SIGNALS, traced.signal());
                watchers.tell(traced.signal());
            } else if (decision instanceof Decision.Answered answered) {
                answer(answered.command(), answered.affected());
            }
        }
    }

    private void onMarker(Message.Marker marker, Delivery delivery) {
        applied = new Position(delivery.epoch(), delivery.offset(), 0);
        answer(marker.id(), 0);
    }

    /** With no snapshot, retention may have dropped the records that defined the rules. The stored view still has them. */
    private void recoverDefinitions() {
        if (!definitions.follower().awaitPosition(applied.epoch(), applied.offset(), PATIENCE)) {
            throw new IllegalStateException("the stored definitions have not caught up with the log");
        }
        synchronized (engine) {
            Stream.of(Kind.MODEL, Kind.RULE)
                    .flatMap(kind -> definitions.list(kind).stream())
                    .forEach(engine::adopt);
        }
    }

    private void answer(String id, int affected) {
        CompletableFuture<Integer> answer = awaited.get(id);
        if (answer != null) {
            answer.complete(affected);
        }
    }

    private int await(String id, Message message, Duration patience) {
        CompletableFuture<Integer> answer = new CompletableFuture<>();
        awaited.put(id, answer);
        try {
            publisher.publishAndConfirm(Topic.LOG, message);
            return answer.get(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw ApiException.unavailable(
                    "the request is in the log, and takes effect when the decider has caught up");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ApiException.unavailable("the decider is stopping");
        } finally {
            awaited.remove(id);
        }
    }
}
