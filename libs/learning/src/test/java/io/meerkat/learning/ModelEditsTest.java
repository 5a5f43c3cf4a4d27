package io.meerkat.learning;

import static io.meerkat.learning.Sensors.DAY;
import static io.meerkat.learning.Sensors.MONDAY;
import static io.meerkat.learning.Sensors.QUARTER;
import static io.meerkat.learning.Sensors.event;
import static io.meerkat.learning.Sensors.model;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.meerkat.messages.LogRecord.ModelCommand;
import io.meerkat.messages.LogRecord.ModelCommand.Target;
import io.meerkat.messages.LogRecord.ModelCommand.Verb;
import io.meerkat.model.definition.ModelChange;
import io.meerkat.model.event.Event;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What outlasts an edit of a model, and how pins and versions keep their order. */
class ModelEditsTest {
    private static final String HALVES = "'contexts':[{'name':'am','to':'12:00'},{'name':'pm','from':'12:00'}]";

    private static final List<Event> READINGS = IntStream.range(0, 192)
            .mapToObj(i -> event(
                    "a",
                    MONDAY + i * QUARTER,
                    Map.of(
                            "speed",
                            i % 4 == 0 ? 20.0 : 100.0,
                            "flow",
                            i % 4 == 0 ? 200.0 : 800.0,
                            "lane",
                            "left",
                            "weather",
                            "rain")))
            .toList();

    private ThresholdBook book = new ThresholdBook(new Learner(model("")));
    private long now = MONDAY + 365 * DAY;

    private void learn(String properties) {
        book = new ThresholdBook(new Learner(model(properties)));
        book.learner().rememberOnce(READINGS);
        obey(Verb.FIT);
    }

    private void obey(Verb verb, Target... targets) {
        book.apply(new ModelCommand("c", "road", verb, List.of(targets), null, ++now));
    }

    private void pin(String context, double speed, Integer seen) {
        obey(Verb.PIN, new Target("a", context, Map.of("speed", speed), null, null, seen));
    }

    /** Edits the model, and restarts, since all that is kept must be stored too. */
    private void edit(String properties) throws IOException {
        book.redefine(model(properties), OptionalLong.empty());
        var bytes = new ByteArrayOutputStream();
        book.writeTo(new DataOutputStream(bytes));
        book = ThresholdBook.readFrom(
                model(properties), new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
    }

    private List<String> inForce() {
        return book.current().stream()
                .map(version -> version.key() + " " + version.context() + " " + version.thresholds())
                .toList();
    }

    @Test
    void reorderedFeaturesKeepTheirSamplesPinsAndVersions() throws IOException {
        learn("'features':['speed','flow']");
        obey(Verb.PIN, new Target("a", null, Map.of("speed", 40.0, "flow", 300.0), null));
        List<ThresholdVersion> before = book.history("a", "all");

        edit("'features':['flow','speed']");

        assertThat(book.history("a", "all")).hasSize(2).isEqualTo(before);
        assertThat(book.learner().fits())
                .extracting(Fit::samples, Fit::inForce)
                .containsExactly(tuple(192, Map.of("speed", 60.0, "flow", 500.0)));
    }

    @Test
    void aFeatureCanBeAddedAndRemovedUnderAPin() throws IOException {
        learn("");
        pin(null, 40, null);

        edit("'features':['flow','speed']");
        assertThat(inForce()).containsExactly("a all {speed=40.0}");
        assertThat(book.learner().fits().get(0).verdict()).endsWith("have every feature");

        book.learner().rememberOnce(READINGS);
        obey(Verb.FIT);
        assertThat(inForce()).containsExactly("a all {flow=500.0, speed=40.0}");
        assertThat(book.learner().fits().get(0).samples()).isEqualTo(192);

        edit("'features':['flow']");
        assertThat(inForce()).containsExactly("a all {flow=500.0}");
        assertThat(book.current().get(0).origin()).isEqualTo(ThresholdVersion.Origin.LEARNED);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', nullValues = "none", textBlock = """
            {'name':'early','to':'12:00'},{'name':'pm','from':'12:00'} => early
            {'name':'pm','to':'12:00'},{'name':'am','from':'12:00'} => pm
            {'name':'early','from':'01:00','to':'13:00'} => early
            {'name':'am','from':'09:00','to':'20:00'} => am
            {'name':'dawn','to':'06:00'},{'name':'rush','from':'06:00','to':'12:00'} => dawn rush
            """)
    void aPinFollowsItsHours(String periods, String pinned) throws IOException {
        learn(HALVES);
        pin("am", 40, null);

        edit("'contexts':[" + periods + "]");

        assertThat(book.current())
                .filteredOn(version -> version.thresholds().get("speed") == 40)
                .extracting(ThresholdVersion::context)
                .containsExactly(pinned.split(" ", -1));
    }

    @Test
    void reorderedKeyFieldsKeepAllAndFewerKeepTheSamples() throws IOException {
        learn("'per':['source','lane']");
        obey(Verb.PIN, new Target("a/left", null, Map.of("speed", 40.0), null));

        edit("'per':['lane','source']");
        assertThat(inForce()).containsExactly("left/a all {speed=40.0}");

        edit("'per':['lane']");
        assertThat(inForce()).containsExactly("left all {speed=60.0}");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', nullValues = "none", textBlock = """
            'features':['flow','speed'] => 'features':['speed','flow','gap'] => none
            'contexts':[{'name':'a','to':'12:00'}] => 'contexts':[{'name':'b','to':'12:00'}],'contextBy':'weather' => none
            'method':'paper' => 'history':'60d' => none
            'every':'1h' => 'type':'other' => because type changed
            'method':'normal' => 'method':'normal','per':['lane'] => its baselines
            'every':'1h' => 'method':'normal' => a model of normal
            'every':'1h' => 'per':['source','lane'] => per has a field
            'every':'1h' => 'per':[] => their samples are kept
            'every':'1h' => 'features':['flow'] => none of its features
            'features':['flow','speed'] => 'every':'1h' => of 'flow'
            'contextBy':'weather' => 'every':'1h' => each value of 'weather'
            'every':'1h' => 'contexts':[{'name':'b','to':'12:00'}] => outside the new periods
            'contexts':[{'name':'a','to':'06:00'}] => 'every':'1h' => pins of 'a'
            'every':'1h' => 'history':'7d' => older than 7d
            """)
    void whatCannotBeKeptIsNamed(String before, String after, String loss) {
        List<String> losses = new ModelChange(model(before), model(after)).losses("were");

        if (loss == null) {
            assertThat(losses).isEmpty();
        } else {
            assertThat(losses).singleElement().asString().contains(loss);
        }
    }

    @Test
    void aPinOnAPeriodHoldsForEveryValueOfContextBy() {
        learn(HALVES + ",'contextBy':'weather'");

        pin("am", 40, null);
        assertThat(inForce())
                .containsExactly(
                        "a am {speed=40.0}",
                        "a am/* {speed=40.0}",
                        "a am/rain {speed=40.0}",
                        "a pm {speed=60.0}",
                        "a pm/rain {speed=60.0}");

        obey(Verb.UNPIN, new Target("a", "am", Map.of(), null));
        assertThat(inForce()).startsWith("a am {speed=60.0}", "a am/* {}", "a am/rain {speed=60.0}");

        obey(Verb.ROLL_BACK, new Target("a", "am", Map.of(), null));
        assertThat(inForce()).startsWith("a am {speed=40.0}", "a am/* {speed=40.0}", "a am/rain {speed=40.0}");
    }

    @Test
    void aPinGoesOnHoldingWhenContextByIsAdded() throws IOException {
        learn("");
        pin(null, 40, null);

        edit("'contextBy':'weather'");
        book.learner().rememberOnce(READINGS);
        obey(Verb.FIT);

        assertThat(inForce()).containsExactly("a all {speed=40.0}", "a all/* {speed=40.0}", "a all/rain {speed=40.0}");
    }

    @Test
    void aPinThatItsSenderHasNotSeenIsNotReplaced() {
        learn(HALVES + ",'contextBy':'weather'");
        pin("am", 40, 0);

        assertThatThrownBy(() -> pin("am", 45, 1))
                .hasMessageStartingWith(ThresholdBook.NEWER_PIN + ": version 2 of context 'am'");
        assertThatThrownBy(() -> pin(null, 45, 0)).hasMessageStartingWith(ThresholdBook.NEWER_PIN);
        pin("pm", 45, 1);
        pin("am", 45, 2);

        pin("am/rain", 30, null);
        assertThatThrownBy(() -> pin("am", 50, 3)).hasMessageContaining("context 'am/rain'");
    }

    @Test
    void versionsAreDatedWhenTheyAreMadeAndNeverGoBack() {
        long uploaded = now + 1;
        learn("");
        pin(null, 40, null);
        now -= DAY;
        pin(null, 45, null);

        assertThat(book.history("a", "all"))
                .extracting(ThresholdVersion::time)
                .containsExactly(uploaded + 1, uploaded + 1, uploaded);
    }

    @Test
    void theFirstReleasesJournalGivesTheVersionsThatItGaveThen() {
        book.followFirstRelease(true);
        Sensors.series(MONDAY, 99, i -> 90 + i % 11).forEach(book.learner()::remember);
        obey(Verb.FIT);
        obey(Verb.PIN, new Target("a", null, Map.of(), null));
        book.followFirstRelease(false);
        obey(Verb.FIT);

        assertThat(book.history("a", "all"))
                .extracting(ThresholdVersion::time)
                .containsExactly(now - 1, MONDAY + 98 * QUARTER);
        assertThat(book.learner().fits().get(0).status()).isEqualTo(Fit.Status.ONE_STATE);
    }
}
