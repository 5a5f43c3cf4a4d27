package io.meerkat.messages.routing;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Fields;
import io.meerkat.model.value.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What holds for any news and any turns. The backtest's {@code RouteReplayTest} has the cases one by one. */
class RoutingTest {
    private static final long START = 1_800_000_000_000L;
    private static final List<RoutePlan.Duty> STEPS = List.of(
            new RoutePlan.Duty("manager", 9_000),
            new RoutePlan.Duty("staff", 5_000),
            new RoutePlan.Duty("staff", 0),
            new RoutePlan.Duty("on-call", 0));

    @Test
    void aMachineThatIsRestoredAtEveryStepTellsTheSameAndEveryoneToldHearsTheClear() {
        for (long seed = 0; seed < 60; seed++) {
            new Trial(seed).play();
        }
    }

    @Test
    void aGroupPastTheBoundEscalatesWhatIsUnansweredAndTellsWhenItIsClear() {
        var flood = new Flood(8_000, 1_000);
        flood.raise(0, 11, "north");
        flood.raise(100, 400, "south");
        assertThat(flood.titlesAt(0)).containsExactly("staff: 11 alarms for north", "staff: 300 alarms for south");
        assertThat(flood.last).endsWith("k100 (and 299 more of this rule)");

        flood.quiet(0, 11, Quiet.ACKNOWLEDGED);
        flood.quiet(100, 200, Quiet.ACKNOWLEDGED);
        flood.quiet(200, 250, Quiet.MUTED);
        assertThat(flood.titlesAt(9_000)).containsExactly("manager: 150 alarms for south unanswered after 9s");
        assertThat(flood.last).endsWith("an alarm of warm (and 149 more of this rule)");

        flood.quiet(200, 250, null);
        assertThat(flood.titlesAt(10_000)).containsExactly("manager: 50 alarms for south unanswered after 9s");

        flood.clear(100, 399, null);
        assertThat(flood.titlesAt(11_000))
                .containsExactly(
                        "manager: 199 alarms for south cleared, 1 still active",
                        "staff: 299 alarms for south cleared, 1 still active");
        flood.clear(399, 400, null);
        assertThat(flood.titlesAt(12_000))
                .containsExactly("manager: 1 alarm for south cleared", "staff: 1 alarm for south cleared");
    }

    @Test
    void withNoRoomForTheirGroupsOrFingerprintsAlarmsStillEscalateAndClearInAFewMembers() {
        var flood = new Flood(0, 100);
        for (int i = 0; i < 300; i++) {
            flood.raise(i, i + 1, "b" + i);
            if (i % 10 == 9) {
                assertThat(flood.titlesAt(i)).containsExactly("staff: 10 alarms");
            }
        }
        assertThat(flood.routing.groups("r"))
                .singleElement()
                .satisfies(group -> assertThat(group.members()).hasSize(2));

        assertThat(flood.titlesAt(9_009)).containsExactly("manager: 300 alarms unanswered after 9s");
        flood.clear(0, 299, null);
        assertThat(flood.titlesAt(10_000)).contains("staff: 100 alarms cleared, 200 still active");
        flood.clear(299, 300, "warm");
        assertThat(flood.titlesAt(11_000)).containsExactly("manager: 200 alarms cleared", "staff: 200 alarms cleared");
        assertThat(flood.routing.routes()).isEmpty();
    }

    @Test
    void talliesTellOfAsManyAlarmsAsMembersWould() {
        for (long seed = 0; seed < 30; seed++) {
            var random = new SplittableRandom(seed);
            // Only tallies have room in the first, and they have one group.
            List<Flood> both = List.of(new Flood(0, 1_000), new Flood(1 << 20, 0));
            Map<String, String> active = new HashMap<>();
            for (int i = 0; i < 400; i++) {
                String key = "k" + random.nextInt(40);
                String id = active.get(key);
                RouteNews news = switch (id == null ? 0 : 1 + random.nextInt(4)) {
                    case 0 ->
                        new RouteNews.Covered(
                                "r",
                                new GroupKey(List.of(), List.of()),
                                raise(key, "a" + i, "").alarm(),
                                null,
                                false);
                    case 1 -> new RouteNews.Quieted(key, id, random.nextBoolean() ? Quiet.MUTED : null);
                    case 2 -> new RouteNews.Cleared(key, "an earlier alarm", key, 0, null);
                    default -> new RouteNews.Cleared(key, active.remove(key), key, 0, null);
                };
                if (id == null) {
                    active.put(key, "a" + i);
                }
                both.forEach(flood -> flood.routing.apply(news, START));
                if (random.nextInt(20) == 0) {
                    assertThat(both.get(0).titlesAt(i)).isEqualTo(both.get(1).titlesAt(i));
                }
            }
        }
    }

    @Test
    void aWaitGoesOnFromWhereItWasIfAnotherReplicaFindsTheClockFarBack() {
        var routing = new Routing();
        List<RoutePlan> plans = List.of(plan(2_000, STEPS));
        routing.apply(raise("k", "a", "north"), START);
        routing.take(new Turn(1, "one", START, 0, plans));
        routing.take(new Turn(2, "other", 50_000, 0, plans));

        assertThat(routing.nextTurnAt(plans, 50_000)).isEqualTo(52_000);
    }

    private static RoutePlan plan(long wait, List<RoutePlan.Duty> onDuty) {
        return new RoutePlan("r", "i", 1, wait, 2 * wait, onDuty);
    }

    private static RouteNews.Covered raise(String key, String id, String building) {
        var alarm = new RoutedAlarm(key, id, false, "warm", key, key, "warning", key, 0, Fields.EMPTY);
        return new RouteNews.Covered("r", new GroupKey(List.of("building"), List.of(building)), alarm, null, false);
    }

    /** Routes with little room, which are restored from a snapshot and the changes since at every turn. */
    private static final class Flood {
        private final long bytes;
        private final int indexed;
        private final List<String> journal = new ArrayList<>();
        private final Set<String> ids = new HashSet<>();
        Routing routing;
        String last = "";

        Flood(long bytes, int indexed) {
            this.bytes = bytes;
            this.indexed = indexed;
            this.routing = new Routing(bytes, indexed);
        }

        void raise(int from, int to, String building) {
            IntStream.range(from, to).forEach(i -> routing.apply(RoutingTest.raise("k" + i, "a" + i, building), START));
        }

        void quiet(int from, int to, Quiet quiet) {
            IntStream.range(from, to)
                    .forEach(i -> routing.apply(new RouteNews.Quieted("k" + i, "a" + i, quiet), START));
        }

        void clear(int from, int to, String lastOf) {
            IntStream.range(from, to)
                    .forEach(i -> routing.apply(new RouteNews.Cleared("k" + i, "a" + i, "over", 0, lastOf), START));
        }

        List<String> titlesAt(long millis) {
            long number = routing.lastTurn().number() + 1;
            journal.add(Json.write(routing.takeUnsaved()));
            if (number % 3 == 0) {
                journal.clear();
                routing.writeAll(2, part -> journal.add(Json.write(part)));
            }
            routing = new Routing(bytes, indexed);
            journal.forEach(part -> routing.restore(Json.MAPPER.readValue(part, Routing.Saved.class)));

            var turn =
                    new Turn(number, "one", START + millis, 0, List.of(plan(0, List.of(STEPS.get(0), STEPS.get(2)))));
            List<String> titles = new ArrayList<>();
            for (RouteMessage message : routing.take(turn)) {
                assertThat(ids.add(message.event().id())).isTrue();
                titles.add(message.action() + ": " + message.event().data().get("title"));
                last = message.event().message();
            }
            return titles;
        }
    }

    private static final class Trial {
        private final SplittableRandom random;
        private final Routing original = new Routing();
        private final List<String> journal = new ArrayList<>();
        private final Map<String, String> active = new HashMap<>();
        private final Set<String> ids = new HashSet<>();

        /** Each action and key that has heard of an alarm, and not yet of its clear. */
        private final Set<String> owed = new HashSet<>();

        private Routing restored = new Routing();
        private long now = START;

        Trial(long seed) {
            random = new SplittableRandom(seed);
        }

        void play() {
            for (int i = 0; i < 80; i++) {
                now += random.nextLong(1_000);
                if (random.nextBoolean()) {
                    apply(anyNews("k" + random.nextInt(4), "a" + i));
                } else {
                    turn(STEPS.stream().filter(step -> random.nextInt(4) > 0).toList());
                }
                restore();
            }
            active.forEach((key, id) -> apply(new RouteNews.Cleared(key, id, key, 0, null)));
            for (int i = 0; i < 3; i++) {
                now += 10_000;
                turn(STEPS);
            }
            assertThat(ids).isNotEmpty();
            assertThat(owed).isEmpty();
            assertThat(original.routes()).isEmpty();
        }

        private RouteNews anyNews(String key, String freshId) {
            String id = active.get(key);
            String building = "b" + random.nextInt(2);
            if (id == null) {
                active.put(key, freshId);
                return raise(key, freshId, building);
            }
            RouteNews.Covered again = raise(key, id, building);
            return switch (random.nextInt(8)) {
                case 0, 1 -> new RouteNews.Quieted(key, id, random.nextBoolean() ? Quiet.MUTED : Quiet.ACKNOWLEDGED);
                case 2 -> new RouteNews.Quieted(key, id, null);
                case 3 -> new RouteNews.Uncovered("r", key);
                case 4 -> new RouteNews.Covered("r", again.group(), again.alarm(), null, true);
                default -> new RouteNews.Cleared(key, active.remove(key), key, 0, null);
            };
        }

        private void apply(RouteNews news) {
            original.apply(news, now);
            restored.apply(Json.MAPPER.readValue(Json.write(news), RouteNews.class), now);
        }

        private void turn(List<RoutePlan.Duty> onDuty) {
            List<RoutePlan> plans = List.of(plan(1_000, onDuty));
            var turn = new Turn(original.lastTurn().number() + 1, "one", now, 0, plans);
            List<RouteMessage> messages = original.take(turn);
            assertThat(restored.take(turn)).isEqualTo(messages);
            assertThat(restored.take(turn)).as("a repeat").isEmpty();
            assertThat(original.nextTurnAt(plans, now)).as("nothing stays due").isGreaterThan(now);
            for (RouteMessage message : messages) {
                assertThat(ids.add(message.event().id())).isTrue();
                for (Object alarm : (List<?>) message.event().data().get("alarms")) {
                    String who = message.action() + " " + ((Map<?, ?>) alarm).get("key");
                    if (message.event().state() == CompositeEvent.State.CLEARED) {
                        assertThat(owed.remove(who)).as("%s was told", who).isTrue();
                    } else {
                        owed.add(who);
                    }
                }
            }
        }

        /** From a snapshot and the changes since, as the producer's journal does. */
        private void restore() {
            journal.add(Json.write(restored.takeUnsaved()));
            if (random.nextInt(5) == 0) {
                journal.clear();
                restored.writeAll(2, part -> journal.add(Json.write(part)));
            }
            restored = new Routing();
            journal.forEach(part -> restored.restore(Json.MAPPER.readValue(part, Routing.Saved.class)));
        }
    }
}
