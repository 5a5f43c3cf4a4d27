package io.meerkat.forwarder.sinks;

import io.meerkat.connectors.core.CallResult;
import io.meerkat.forwarder.store.ForwarderStore;
import io.meerkat.forwarder.store.StoredNotes;
import io.meerkat.host.Host;
import io.meerkat.host.LogLimit;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.AlarmMirror;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.SinkDefinition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Json;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes alarms away from a system that shows them, when the sink that put them there is deleted or no longer covers them.
 * Nothing else would, since their clears no longer go there. Every replica keeps the same notes for this and none reports
 * its progress, so one that takes over may withdraw an alarm again, which changes nothing. Not thread-safe.
 */
final class Withdrawals {
    private static final Logger LOG = LoggerFactory.getLogger(Withdrawals.class);
    private static final String MIRROR = "mirror ";
    private static final String LEFTOVER = "leftover ";

    /** A sink is often changed because its target has gone for good. */
    private static final Duration PATIENCE = Duration.ofDays(1);

    /** The definition under which a sink has been showing alarms. */
    private record Mirror(Map<String, @Nullable Object> document) {
        SinkDefinition sink() {
            return (SinkDefinition) Definition.parseAccepted(document);
        }
    }

    private record Leftover(Mirror mirror, CompositeEvent raise, long since) {}

    private record Call(String note, SinkDefinition sink, CompletableFuture<CallResult> result) {}

    private final ForwarderStore store;
    private final Function<String, StandingAlarms> standingAlarms;
    private final Host host;
    private final Duration pause;
    private final LogLimit logLimit;
    private final Deque<String> round = new ArrayDeque<>();
    private final Set<Object> failedPlaces = new HashSet<>();
    private Map<String, SinkWorker> sinks = Map.of();
    private List<String> revisions = List.of();
    private CompletableFuture<?> earlierCalls = CompletableFuture.completedFuture(null);
    private @Nullable Call call;
    private long nextRoundAt = Long.MIN_VALUE;

    Withdrawals(ForwarderStore store, Function<String, StandingAlarms> standingAlarms, Host host, Duration pause) {
        this.store = store;
        this.standingAlarms = standingAlarms;
        this.host = host;
        this.pause = pause;
        this.logLimit = new LogLimit(host, Duration.ofMinutes(1));
    }

    /** Takes in the sinks as they are defined now, by key. Call it before any of them reads on under a new definition. */
    void follow(Map<String, SinkWorker> now) {
        List<String> revised =
                now.values().stream().map(sink -> sink.entry().revision()).toList();
        boolean due = round.isEmpty() && call == null && host.elapsed() >= nextRoundAt;
        if (due || !revised.equals(revisions)) {
            noteChanges(now);
            round.clear();
            round.addAll(store.notes(LEFTOVER).keySet());
            failedPlaces.clear();
            nextRoundAt = host.elapsed() + pause.toMillis();
        }
        sinks = now;
        revisions = revised;
    }

    /** Takes in the result of its call, and starts the next. The sinks must have caught up with the active alarms. */
    void withdraw(BooleanSupplier mayAct, SinkCaller caller) {
        if (call != null && call.result().isDone()) {
            collect(call);
            call = null;
        }
        while (call == null && earlierCalls.isDone() && !round.isEmpty()) {
            String note = round.remove();
            store.note(note)
                    .map(bytes -> StoredNotes.decode(bytes, Leftover.class))
                    .ifPresent(leftover -> attempt(note, leftover, mayAct, caller));
        }
    }

    private void attempt(String note, Leftover leftover, BooleanSupplier mayAct, SinkCaller caller) {
        SinkDefinition old = leftover.mirror().sink();
        CompositeEvent raise = leftover.raise();
        if (host.wall() - leftover.since() > PATIENCE.toMillis() || isTakenOver(old, raise)) {
            store.removeNote(note);
        } else if (!failedPlaces.contains(placeOf(old)) && mayAct.getAsBoolean()) {
            call = new Call(note, old, caller.withdraw(withPresentLogin(old), raise));
        }
    }

    /** The old definition's password may have been revoked, so a present sink for the same target is used if there is one. */
    private SinkDefinition withPresentLogin(SinkDefinition old) {
        return sinks.values().stream()
                .map(SinkWorker::sink)
                .filter(sink -> placeOf(sink).equals(placeOf(old)))
                .findFirst()
                .orElse(old);
    }

    private void collect(Call made) {
        CallResult result = made.result().join();
        if (result.verdict() == CallResult.Verdict.SUCCEEDED || result.aboutEvent()) {
            store.removeNote(made.note());
            // Two addresses can be those of one server, which has then just lost an alarm that it should show.
            sinks.values().forEach(SinkWorker::repeatSoon);
        } else {
            failedPlaces.add(placeOf(made.sink()));
            if (logLimit.allows()) {
                LOG.warn(
                        "The alarms that the sink '{}' showed before it was changed or deleted could not be withdrawn: {}",
                        made.sink().name(),
                        result.reason());
            }
        }
    }

    private void noteChanges(Map<String, SinkWorker> now) {
        Map<String, byte[]> notes = new TreeMap<>();
        now.forEach((key, worker) -> {
            if (worker.sink().call() instanceof AlarmMirror) {
                notes.put(
                        MIRROR + key,
                        StoredNotes.encode(new Mirror(worker.sink().document())));
            }
        });
        Set<String> ended = new HashSet<>();
        store.notes(MIRROR).forEach((name, stored) -> {
            if (Arrays.equals(stored, notes.get(name))) {
                notes.remove(name);
                return;
            }
            if (!notes.containsKey(name)) {
                ended.add(name);
            }
            String key = name.substring(MIRROR.length());
            noteLeftovers(key, StoredNotes.decode(stored, Mirror.class), now.get(key), notes);
        });
        if (!notes.isEmpty()) {
            store.putNotes(notes);
        }
        ended.forEach(store::removeNote);
    }

    private void noteLeftovers(String key, Mirror mirror, @Nullable SinkWorker successor, Map<String, byte[]> notes) {
        SinkDefinition old = mirror.sink();
        for (CompositeEvent raise : standingAlarms.apply(key).shown(old.rules())) {
            if (successor == null || !covers(successor.sink(), old, raise)) {
                String id = new Digest()
                        .add(Json.write(mirror.document()))
                        .add(raise.id())
                        .toId();
                notes.put(LEFTOVER + id, StoredNotes.encode(new Leftover(mirror, raise, host.wall())));
                // A raise that is on its way must not arrive after its withdrawal.
                Optional.ofNullable(sinks.get(key))
                        .flatMap(SinkWorker::callUnderWay)
                        .ifPresent(underWay -> earlierCalls = CompletableFuture.allOf(earlierCalls, underWay));
            }
        }
    }

    /** Whether a present sink now answers for the same alert or sensor, as after a sink has been renamed. */
    private boolean isTakenOver(SinkDefinition old, CompositeEvent raise) {
        return sinks.entrySet().stream()
                .anyMatch(sink -> covers(sink.getValue().sink(), old, raise)
                        && standingAlarms.apply(sink.getKey()).hasAlarmLike(raise));
    }

    private static boolean covers(SinkDefinition sink, SinkDefinition old, CompositeEvent raise) {
        return placeOf(sink).equals(placeOf(old))
                && (sink.rules().isEmpty() || sink.rules().contains(raise.rule()));
    }

    /** Two sinks with the same place show an alarm as the same alert or sensor. */
    private static Object placeOf(SinkDefinition sink) {
        if (sink.call() instanceof AlarmMirror.Alertmanager target) {
            return List.of(target.post().url(), target.labels());
        }
        return sink.call() instanceof AlarmMirror.HomeAssistant target
                ? List.of(target.broker().address(), sink.name())
                : List.of();
    }
}
