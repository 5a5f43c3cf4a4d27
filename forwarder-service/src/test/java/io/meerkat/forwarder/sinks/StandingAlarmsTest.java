package io.meerkat.forwarder.sinks;

import static io.meerkat.connectors.testing.Composites.alarm;
import static io.meerkat.connectors.testing.Composites.inhibited;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.forwarder.history.CompositeHistory;
import io.meerkat.forwarder.store.CompositeFilter;
import io.meerkat.forwarder.testing.MemoryStore;
import io.meerkat.host.Host;
import io.meerkat.messages.AlarmNotice;
import io.meerkat.messages.HistoryPosition;
import io.meerkat.messages.Message;
import io.meerkat.messages.Position;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.CompositeEvent.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StandingAlarmsTest {
    private static final Duration EVERY = Duration.ofMinutes(1);

    private final MemoryStore store = new MemoryStore();
    private final CompositeHistory history = new CompositeHistory(store, Host.SYSTEM);
    private final StandingAlarms standing = new StandingAlarms(store, history, "sink s 1");

    @Test
    void aNewSinkFindsTheAlarmsThatAreActiveAlready() {
        IntStream.range(0, 500).forEach(key -> add("warm", "f" + key, State.RAISED));
        IntStream.range(2, 500).forEach(key -> add("warm", "f" + key, State.CLEARED));
        add("other", "f7", State.RAISED);

        assertThat(standing.follow(history.end())).isTrue();
        assertThat(round(0)).as("while it is behind").isEmpty();
        catchUp();

        assertThat(round(0)).containsExactlyInAnyOrder("f0", "f1");
        assertThat(round(59_999)).isEmpty();
        assertThat(round(60_000)).hasSize(2);
    }

    @Test
    void aRaiseIsNotSentAgainAfterItsClear() {
        CompositeEvent raise = add("warm", "f1", State.RAISED);
        catchUp();
        assertThat(standing.nextToRepeat(history.end(), List.of(), EVERY, 0)).contains(raise);
        assertThat(standing.isOutdated(stored(raise))).isFalse();

        CompositeEvent clear = add("warm", "f1", State.CLEARED);
        catchUp();

        assertThat(round(0)).isEmpty();
        assertThat(standing.isOutdated(stored(raise))).isTrue();
        assertThat(standing.isOutdated(stored(clear))).isFalse();
        assertThat(standing.raiseOf(clear)).isEqualTo(raise);
    }

    @Test
    void anInhibitedAlarmIsRepeatedOnlyOnceItHasBeenAnnounced() {
        for (String key : List.of("f1", "f2")) {
            CompositeEvent raise = inhibited(alarm("warm", key, State.RAISED, "warning", 0));
            history.add(List.of(new Message.Composite(new Position(1, 1, 0), raise)));
        }
        add("warm", "f1", State.REMINDER);
        catchUp();
        assertThat(round(0)).containsExactly("f1");

        add("warm", "f2", State.REMINDER);
        catchUp();
        assertThat(round(60_000)).containsExactlyInAnyOrder("f1", "f2");
    }

    @Test
    void anAlarmIsRepeatedOnlyWhileItsLastNoticeLetsItBeHeard() {
        CompositeEvent raise = inhibited(alarm("warm", "f1", State.RAISED, "warning", 0));
        history.add(List.of(new Message.Composite(new Position(1, 1, 0), raise)));
        Message.Composite heard = notice(raise, AlarmNotice.HEARD, 2);
        history.add(List.of(heard));
        catchUp();
        assertThat(round(0)).containsExactly("f1");

        Message.Composite muted = notice(raise, AlarmNotice.MUTED, 3);
        history.add(List.of(muted));
        catchUp();
        assertThat(round(60_000)).isEmpty();
        assertThat(standing.isOutdated(heard)).isTrue();
        assertThat(standing.isOutdated(muted)).isFalse();
    }

    @Test
    void readersOfTheHistoryGetFullPagesWithNoNotices() {
        List<CompositeEvent> raises = new ArrayList<>();
        for (int key = 0; key < 3; key++) {
            CompositeEvent raise = add("warm", "f" + key, State.RAISED);
            raises.add(raise);
            history.add(IntStream.range(0, 600)
                    .mapToObj(i -> notice(raise, AlarmNotice.MUTED, i))
                    .toList());
        }
        var first = history.read(CompositeFilter.ALL, HistoryPosition.START, 2);
        var second = history.read(CompositeFilter.ALL, first.passed(), 2);

        assertThat(first.found()).map(Message.Composite::event).isEqualTo(raises.subList(0, 2));
        assertThat(second.found()).map(Message.Composite::event).isEqualTo(raises.subList(2, 3));
        assertThat(second.passed()).isEqualTo(history.end());
    }

    private static Message.Composite notice(CompositeEvent raise, AlarmNotice notice, long offset) {
        var position = new Position(1, offset, 0);
        return new Message.Composite(
                position, AlarmNotice.carrier(position, raise.rule(), raise.key(), raise.alarmId(), 0), notice);
    }

    private CompositeEvent add(String rule, String key, State state) {
        CompositeEvent event = alarm(rule, key, state, "warning", 0);
        history.add(List.of(new Message.Composite(new Position(1, 1, 0), event)));
        return event;
    }

    private Message.Composite stored(CompositeEvent event) {
        return history.find(event.id()).orElseThrow();
    }

    private void catchUp() {
        IntStream.range(0, 10).forEach(step -> standing.follow(history.end()));
    }

    private List<String> round(long now) {
        return Stream.generate(() -> standing.nextToRepeat(history.end(), List.of("warm"), EVERY, now))
                .takeWhile(Optional::isPresent)
                .map(raise -> {
                    standing.repeated();
                    return raise.orElseThrow().key();
                })
                .toList();
    }
}
