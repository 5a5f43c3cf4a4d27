package io.meerkat.learning;

import static io.meerkat.learning.Sensors.DAY;
import static io.meerkat.learning.Sensors.MONDAY;
import static io.meerkat.learning.Sensors.event;
import static io.meerkat.learning.Sensors.model;
import static io.meerkat.learning.Sensors.series;
import static io.meerkat.learning.Sensors.speed;
import static io.meerkat.learning.Sensors.twoStates;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.meerkat.learning.ThresholdVersion.Origin;
import io.meerkat.messages.LogRecord.ModelCommand;
import io.meerkat.messages.LogRecord.ModelCommand.Target;
import io.meerkat.messages.LogRecord.ModelCommand.Verb;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class ThresholdBookTest {
    private ThresholdBook book =
            new ThresholdBook(new Learner(model("'history':'1d','minSamples':4,'method':'paper'")));
    private int days;

    /** Replaces the samples with ones whose threshold is this. */
    private List<ThresholdVersion> learn(double threshold) {
        series(MONDAY + 2L * days++ * DAY, 4, twoStates(threshold - 10, threshold + 10))
                .forEach(book.learner()::remember);
        return obey(Verb.FIT);
    }

    private List<ThresholdVersion> obey(Verb verb, Target... targets) {
        return book.apply(new ModelCommand("c", "road", verb, List.of(targets), null, MONDAY));
    }

    private static Target road(Double speed, Integer version) {
        return new Target("a", null, speed == null ? Map.of() : Map.of("speed", speed), version);
    }

    private Double inForce() {
        return book.current("a", "all").orElseThrow().thresholds().get("speed");
    }

    private List<ThresholdVersion> history() {
        return book.history("a", "all");
    }

    @Test
    void aPinHoldsWhileLearningGoesOnBehindIt() {
        learn(60);
        obey(Verb.PIN, road(null, null));

        assertThat(learn(70)).isEmpty();
        assertThat(inForce()).isEqualTo(60);

        obey(Verb.UNPIN, road(null, null));
        assertThat(obey(Verb.UNPIN, road(null, null))).isEmpty();
        assertThat(history())
                .extracting(
                        ThresholdVersion::version,
                        ThresholdVersion::origin,
                        version -> version.thresholds().get("speed"),
                        ThresholdVersion::reason)
                .containsExactly(
                        tuple(3, Origin.LEARNED, 70.0, "unpinned"),
                        tuple(2, Origin.PINNED, 60.0, "pinned"),
                        tuple(1, Origin.LEARNED, 60.0, "a fit was asked for"));
    }

    @Test
    void outsideThresholdsOutrankFitsAndGiveWayToAPin() {
        obey(Verb.SET, road(50.0, null));
        learn(60);
        assertThat(inForce()).isEqualTo(50);

        obey(Verb.PIN, road(40.0, null));
        obey(Verb.SET, road(55.0, null));
        assertThat(inForce()).isEqualTo(40);

        obey(Verb.UNPIN, road(null, null));
        assertThat(inForce()).isEqualTo(55);

        obey(Verb.SET, road(null, null));
        assertThat(inForce()).isEqualTo(60);
    }

    @Test
    void eachRollBackGoesOneStepFurtherAndOutlastsARestartAndAFit() throws IOException {
        List.of(50, 60, 70).forEach(this::learn);
        obey(Verb.ROLL_BACK, road(null, null));
        var bytes = new ByteArrayOutputStream();
        book.writeTo(new DataOutputStream(bytes));
        List<ThresholdVersion> before = history();
        book = ThresholdBook.readFrom(
                book.learner().model(), new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
        learn(80);
        assertThat(history()).isEqualTo(before);
        assertThat(inForce()).isEqualTo(60);

        obey(Verb.ROLL_BACK, road(null, null));
        assertThat(inForce()).isEqualTo(50);
        assertThatThrownBy(() -> obey(Verb.ROLL_BACK, road(null, null)))
                .hasMessage("key 'a' has no earlier thresholds");

        obey(Verb.ROLL_BACK, road(null, 3));
        assertThat(inForce()).isEqualTo(70);
    }

    @Test
    void historyIsBoundedAndSaysWhatIsKept() {
        for (int i = 1; i <= ThresholdBook.MAX_VERSIONS + 5; i++) {
            obey(Verb.SET, road((double) i, null));
        }

        assertThat(history()).hasSize(ThresholdBook.MAX_VERSIONS);
        assertThatThrownBy(() -> obey(Verb.ROLL_BACK, road(null, 5))).hasMessageEndingWith("those kept are 6 to 405");
    }

    @Test
    void oneRefusedTargetRefusesTheWholeCommand() {
        var wrongFeature = new Target("b", null, Map.of("flow", 1.0), null);
        var wrongContext = new Target("b", "all/rain", Map.of("speed", 1.0), null);

        assertThatThrownBy(() -> obey(Verb.SET, road(50.0, null), wrongFeature)).hasMessageContaining("for speed");
        assertThatThrownBy(() -> obey(Verb.SET, road(50.0, null), wrongContext)).hasMessageContaining("no context");
        assertThatThrownBy(() -> obey(Verb.PIN, road(null, null))).hasMessageContaining("give the thresholds to pin");
        assertThat(history()).isEmpty();
    }

    @Test
    void aPinOutlastsAChangeOfTheModelUnlessItsContextIsGone() {
        obey(Verb.PIN, road(40.0, null));

        book.redefine(model("'acceptAbove':0.9"), OptionalLong.empty());
        assertThat(inForce()).isEqualTo(40);

        book.redefine(model("'contexts':[{'name':'am','to':'12:00'}]"), OptionalLong.empty());
        assertThat(book.current()).extracting(ThresholdVersion::context).containsExactly("am");

        book.redefine(model("'contexts':[{'name':'pm','from':'12:00'}]"), OptionalLong.empty());
        assertThat(book.current()).isEmpty();
    }

    @Test
    void keysThatTheLearnerHasForgottenLeaveTheBookButPinsStay() {
        book = new ThresholdBook(new Learner(model("'history':'1d','minSamples':2,'method':'paper'"), 1));
        obey(Verb.PIN, road(40.0, null));
        for (int key = 0; key < 1_500; key++) {
            long now = MONDAY + 2L * key * DAY;
            book.fitted(book.learner().observe(speed("k" + key, now, 20), now), OptionalLong.of(now));
            book.fitted(book.learner().observe(speed("k" + key, now + 1, 100), now), OptionalLong.of(now));
        }

        assertThat(book.current()).hasSizeBetween(400, 600);
        assertThat(inForce()).isEqualTo(40);
    }

    private void learnIn(String weather) {
        for (int i = 0; i < 4; i++) {
            book.learner().remember(event("a", MONDAY + i, Map.of("speed", i == 0 ? 20.0 : 100.0, "weather", weather)));
        }
        obey(Verb.FIT);
    }

    private List<String> inForceByContext() {
        return book.current("a").stream()
                .map(version -> version.context() + " " + version.thresholds().get("speed"))
                .toList();
    }

    @Test
    void aDecisionForTheWholeKeyCoversValuesThatAreFirstSeenLater() {
        book = new ThresholdBook(new Learner(model("'contextBy':'weather','minSamples':4,'method':'paper'")));
        obey(Verb.SET, road(50.0, null));
        obey(Verb.PIN, road(40.0, null));

        learnIn("snow");
        assertThat(inForceByContext()).containsExactly("all 40.0", "all/* 40.0", "all/snow 40.0");
        obey(Verb.UNPIN, road(null, null));
        assertThat(inForceByContext()).containsExactly("all 50.0", "all/* 50.0", "all/snow 50.0");
        obey(Verb.SET, new Target("a", "all/*", Map.of(), null));
        learnIn("hail");
        assertThat(inForceByContext()).containsExactly("all 50.0", "all/* null", "all/hail 60.0", "all/snow 60.0");
    }

    @Test
    void holdingAWholeKeyGivesLaterValuesTheirPeriodsThresholds() {
        book = new ThresholdBook(new Learner(model("'contextBy':'weather','minSamples':4,'method':'paper'")));
        obey(Verb.SET, new Target("a", "all", Map.of("speed", 50.0), null));
        learnIn("rain");

        obey(Verb.PIN, road(null, null));
        learnIn("snow");

        assertThat(inForceByContext()).containsExactly("all 50.0", "all/* 50.0", "all/rain 60.0", "all/snow 50.0");
    }
}
