package io.meerkat.learning;

import static io.meerkat.learning.Sensors.DAY;
import static io.meerkat.learning.Sensors.MONDAY;
import static io.meerkat.learning.Sensors.QUARTER;
import static io.meerkat.learning.Sensors.event;
import static io.meerkat.learning.Sensors.model;
import static io.meerkat.learning.Sensors.play;
import static io.meerkat.learning.Sensors.restored;
import static io.meerkat.learning.Sensors.speed;
import static io.meerkat.learning.Sensors.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.event.Event;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class LearnerPropertiesTest {
    private static final ModelDefinition MODEL = model(
            "'features':['flow','speed'],'history':'8d','minSamples':12,"
                    + "'every':'2h','contexts':[{'name':'day','from':'06:00','to':'18:00'},{'name':'night','from':'20:00','to':'06:00'}]");

    /** About two weeks of two simulated roads, whose usual speed changes now and then. */
    private static List<Event> traffic(Random random) {
        List<Event> events = new ArrayList<>();
        double usual = 100;
        long time = MONDAY;
        for (int i = 0; i < 500; i++) {
            time += (1 + random.nextInt(5)) * QUARTER;
            usual = random.nextInt(200) == 0 ? 50 + random.nextInt(100) : usual;
            double speed = (random.nextInt(5) == 0 ? 0.3 : 1) * usual + 5 * random.nextGaussian();
            events.add(event(
                    random.nextBoolean() ? "a" : "b",
                    time,
                    Map.of("speed", speed, "flow", 500.0 + random.nextInt(100))));
        }
        return events;
    }

    private static List<Fit> ofKey(String key, List<Fit> fits) {
        return fits.stream().filter(fit -> fit.key().equals(key)).toList();
    }

    @Property(tries = 15, seed = "1")
    void aRestoreAtAnyPointChangesNoFit(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<Event> events = traffic(random);
        Learner unbroken = new Learner(MODEL);
        Learner restarted = new Learner(MODEL);

        for (Event event : events) {
            restarted = random.nextInt(20) == 0 ? restored(MODEL, stored(restarted)) : restarted;
            assertThat(restarted.observe(event, event.time())).isEqualTo(unbroken.observe(event, event.time()));
        }

        assertThat(stored(restarted)).isEqualTo(stored(unbroken));
    }

    @Property(tries = 15, seed = "2")
    void aQuickReplayAdaptsJustAsRealTimeDid(@ForAll long seed) {
        List<Event> events = traffic(new Random(seed));
        Learner slow = new Learner(MODEL);
        Learner quick = new Learner(MODEL);
        List<Fit> expected = play(slow, events);
        expected.addAll(slow.advance(MONDAY + 100 * DAY));

        List<Fit> replayed = new ArrayList<>();
        events.forEach(event -> replayed.addAll(quick.observe(event, 0)));
        replayed.addAll(quick.advance(DAY));

        assertThat(replayed).isNotEmpty().containsExactlyInAnyOrderElementsOf(expected);
    }

    @Property(tries = 15, seed = "3")
    void noFitHasSeenAReadingFromItsOwnTimeOrLater(@ForAll long seed) {
        Random random = new Random(seed);
        List<Event> events = traffic(random);
        long cut = events.get(100 + random.nextInt(400)).time();
        Learner blind = new Learner(MODEL);

        List<Fit> fits =
                play(blind, events.stream().filter(event -> event.time() < cut).toList());
        fits.addAll(blind.advance(cut));

        assertThat(play(new Learner(MODEL), events))
                .filteredOn(fit -> fit.time() <= cut)
                .isEqualTo(fits);
    }

    @Property(tries = 10, seed = "4")
    void oneDevicesWildClockHarmsNoOtherKey(@ForAll long seed) {
        Random random = new Random(seed);
        List<Event> events = traffic(random);
        Learner learner = new Learner(MODEL);

        List<Fit> fits = new ArrayList<>();
        for (Event event : events) {
            long wild = MONDAY + (random.nextInt(20_000) - 9_000) * DAY;
            fits.addAll(learner.observe(event("wild", wild, event.data().toMap()), event.time()));
            fits.addAll(learner.observe(event, event.time()));
        }

        assertThat(ofKey("a", fits)).isEqualTo(ofKey("a", play(new Learner(MODEL), events)));
    }

    @Property(tries = 20, seed = "5")
    void theOrderOfHistoryDoesNotMatter(@ForAll long seed) {
        Random random = new Random(seed);
        List<Event> events = traffic(random);
        Learner sorted = new Learner(MODEL);
        Learner shuffled = new Learner(MODEL);

        events.forEach(sorted::remember);
        Collections.shuffle(events, random);
        events.forEach(shuffled::remember);

        assertThat(shuffled.fitAll()).isEqualTo(sorted.fitAll());
    }

    @Property(tries = 200, seed = "6")
    void kMeansFindsTheBestOfAllSplitsOfAFewPoints(@ForAll long seed) {
        Random random = new Random(seed);
        int size = 2 + random.nextInt(9);
        double[][] columns = new double[1 + random.nextInt(3)][];
        for (int feature = 0; feature < columns.length; feature++) {
            columns[feature] = random.ints(size, 0, 6).asDoubleStream().toArray();
        }
        Points points = new Points(columns);
        double least = Double.MAX_VALUE;
        for (int members = 0; members < 1 << (size - 1); members++) {
            ClusterAssignment assignment = new ClusterAssignment(points);
            for (int point = 0; point < size; point++) {
                if ((members >> point & 1) == 1) {
                    assignment.move(point);
                }
            }
            least = Math.min(least, assignment.inertia());
        }

        assertThat(Clusters.of(columns).inertia()).isCloseTo(least, within(1e-9));
    }

    @Property(tries = 4, seed = "7")
    void theEstimatedSilhouetteIsCloseToTheExactOne(@ForAll long seed) {
        Random random = new Random(seed);
        double gap = 4 * random.nextDouble();
        double[][] columns = new double[2][2 * Silhouettes.EXACT_UP_TO];
        for (int i = 0; i < columns[0].length; i++) {
            columns[0][i] = random.nextGaussian() + (i % 6 == 0 ? gap : 0);
            columns[1][i] = random.nextGaussian();
        }
        ClusterAssignment assignment = KMeans.split(new Points(columns));

        assertThat(Silhouettes.exact(assignment)).isCloseTo(Silhouettes.overAllPairs(assignment), within(0.001));
    }
}
