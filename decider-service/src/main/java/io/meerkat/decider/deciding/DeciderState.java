package io.meerkat.decider.deciding;

import io.meerkat.bus.Delivery;
import io.meerkat.engine.ChangeEffects;
import io.meerkat.engine.Engine;
import io.meerkat.engine.Inspector;
import io.meerkat.engine.rule.Decision;
import io.meerkat.host.Host;
import io.meerkat.messages.AlarmNotice;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Position;
import io.meerkat.messages.Signal;
import io.meerkat.model.Digest;
import io.meerkat.web.ApiException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The engine, with the hash of its FINALs and the rules being traced. One thread applies records, and other threads may
 * look at the engine between two records. Thread-safe.
 */
final class DeciderState {
    private static final long LOOK_FOR_PROBLEMS_MILLIS = 1_000;

    /** The effects of a change are kept only for the request that made it, which asks at once. */
    private static final int EFFECTS_KEPT = 256;

    private final Host host;
    private final FinalOutbox outbox;
    private final PeerAgreement agreement;
    private final Set<String> traced = new HashSet<>();
    /** By the revision of each recent change of definition, oldest first. */
    private final Map<String, ChangeEffects> effects = new LinkedHashMap<>();

    private Engine engine = Engine.live();
    private long fired;
    private int finalsOfRecord;
    private long lookedAt;
    private int restores;
    private volatile Position applied = new Position(Long.MIN_VALUE, 0, 0);
    private volatile List<String> problems = List.of();
    private volatile boolean sound = true;

    DeciderState(Host host, FinalOutbox outbox, PeerAgreement agreement) {
        this.host = host;
        this.outbox = outbox;
        this.agreement = agreement;
    }

    /**
     * Puts each FINAL in the outbox as it is made, and tells the listener of each decision. The listener may wait, which
     * is what bounds the outbox. If it throws, the engine is unsound until it is restored.
     */
    synchronized void apply(LogRecord record, Delivery place, Consumer<Decision> listener) {
        sound = false;
        finalsOfRecord = 0;
        Consumer<Decision> target = decision -> {
            if (decision instanceof Decision.Fired firing) {
                var position = new Position(place.epoch(), place.offset(), finalsOfRecord++);
                outbox.add(new Signal.Final(position, firing.composite(), firing.actions(), firing.causedAt()));
                fired = (fired + firing.composite().id().hashCode()) * 0x9E3779B97F4A7C15L
                        + firing.actions().hashCode();
            } else if (decision instanceof Decision.Routed routed) {
                var position = new Position(place.epoch(), place.offset(), finalsOfRecord++);
                outbox.add(new Signal.Final(position, routed.news(), routed.causedAt()));
            } else if (decision instanceof Decision.Noticed told) {
                var position = new Position(place.epoch(), place.offset(), finalsOfRecord++);
                var carrier = AlarmNotice.carrier(position, told.rule(), told.key(), told.alarmId(), told.at());
                outbox.add(new Signal.Final(position, carrier, List.of(), told.at(), null, told.notice()));
            }
            listener.accept(decision);
        };
        if (record instanceof LogRecord.DefinitionChange change) {
            effects.put(change.revision(), ChangeEffects.apply(engine, change, target));
            if (effects.size() > EFFECTS_KEPT) {
                effects.remove(effects.keySet().iterator().next());
            }
        } else {
            engine.apply(record, target);
        }
        outbox.endRecord();
        if (record instanceof LogRecord.Check check) {
            agreement.reached(
                    check,
                    new Digest().add(fired).add(engine.inspect().digest()).toLong());
        }
        applied = new Position(place.epoch(), place.offset(), 0);
        sound = true;
        if (host.elapsed() - lookedAt >= LOOK_FOR_PROBLEMS_MILLIS) {
            lookedAt = host.elapsed();
            problems = engine.inspect().problems();
        }
    }

    /**
     * False once a record has failed halfway, as when memory ran out. The engine must then be restored from a snapshot.
     */
    boolean isSound() {
        return sound;
    }

    Position applied() {
        return applied;
    }

    /** What the engine last had to complain of. Never waits. */
    List<String> problems() {
        return problems;
    }

    synchronized <T> T look(Function<Inspector, T> question) {
        if (!sound) {
            throw ApiException.unavailable("the decider gave up a record half-way, and is going back to its snapshot");
        }
        return question.apply(engine.inspect());
    }

    synchronized @Nullable ChangeEffects effectsOf(String revision) {
        return effects.get(revision);
    }

    /** Empty if the engine holds more than so many bytes. The log waits only while the state is written. */
    Optional<Engine> copy(long mostBytes) {
        var snapshot = new ByteArrayOutputStream();
        try {
            synchronized (this) {
                if (look(Inspector::usage).bytes() > mostBytes) {
                    return Optional.empty();
                }
                engine.snapshot(snapshot);
            }
            return Optional.of(Engine.restore(new ByteArrayInputStream(snapshot.toByteArray())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Empty while the engine is unsound. */
    synchronized Optional<RuleFigures> figures() {
        return sound ? Optional.of(RuleFigures.of(restores, engine.inspect())) : Optional.empty();
    }

    /** Turns a rule's tracing on or off. {@code wanted} is asked between two records. */
    synchronized void trace(String rule, BooleanSupplier wanted) {
        boolean on = wanted.getAsBoolean();
        engine.trace(rule, on);
        if (on) {
            traced.add(rule);
        } else {
            traced.remove(rule);
        }
    }

    synchronized void writeTo(OutputStream out) throws IOException {
        if (!sound) {
            throw new IOException("the engine failed in the middle of a record");
        }
        new DeciderSnapshot(engine, fired, outbox.kept()).writeTo(out);
    }

    /** Lets go of an engine that is of no more use, so that the next one has room. */
    synchronized void discard() {
        engine = Engine.live();
        sound = false;
    }

    /** The snapshot's FINALs are published again, since the stream may have lost them or their decider may die. */
    synchronized void restore(DeciderSnapshot snapshot) {
        engine = snapshot.engine();
        restores++;
        fired = snapshot.fired();
        sound = true;
        traced.forEach(rule -> engine.trace(rule, true));
        outbox.addAll(snapshot.unrecorded());
        agreement.forget();
    }
}
