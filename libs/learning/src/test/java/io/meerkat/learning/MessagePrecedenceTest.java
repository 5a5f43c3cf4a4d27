package io.meerkat.learning;

import static io.meerkat.learning.Sensors.DAY;
import static io.meerkat.learning.Sensors.MONDAY;
import static io.meerkat.learning.Sensors.model;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.messages.LogRecord.ModelCommand;
import io.meerkat.messages.LogRecord.ModelCommand.Heard;
import io.meerkat.messages.LogRecord.ModelCommand.Target;
import io.meerkat.messages.LogRecord.ModelCommand.Verb;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Requests and messages about one key's outside thresholds, a second apart. */
class MessagePrecedenceTest {
    private final List<String> objections = new ArrayList<>();
    private ThresholdBook book = new ThresholdBook(new Learner(model("")));
    private long now = MONDAY;

    private void set(Heard heard, Long time, Double... speeds) {
        List<Target> targets = Arrays.stream(speeds)
                .map(speed -> new Target("a", null, speed == null ? Map.of() : Map.of("speed", speed), null, time))
                .toList();
        now += 1_000;
        book.apply(new ModelCommand("c", "road", Verb.SET, targets, null, now, heard), objections::add);
    }

    private void request(Double speed) {
        set(null, null, speed);
    }

    private void live(Long time, Double... speeds) {
        set(new Heard("", "", "", false, null), time, speeds);
    }

    private void retained(Long time, double speed) {
        set(new Heard("", "", "", true, null), time, speed);
    }

    private Double inForce() {
        return book.current("a", "all").orElseThrow().thresholds().get("speed");
    }

    @Test
    void aRepeatDoesNotUndoARequestEvenAfterARestart() throws IOException {
        live(null, 30.0, 40.0);
        live(null, 30.0, 40.0);
        assertThat(objections).isEmpty();
        request(45.0);
        var bytes = new ByteArrayOutputStream();
        book.writeTo(new DataOutputStream(bytes));
        book = ThresholdBook.readFrom(model(""), new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));

        live(null, 30.0, 40.0);
        assertThat(inForce()).isEqualTo(45);
        assertThat(objections).singleElement().asString().startsWith("key 'a' in context 'all': it repeats");

        live(now, 40.0);
        assertThat(inForce()).isEqualTo(40);
    }

    @Test
    void aRepeatedTakingOutOfNothingDoesNotUndoARequest() {
        live(null, (Double) null);
        assertThat(book.current()).isEmpty();
        request(45.0);

        live(null, (Double) null);

        assertThat(inForce()).isEqualTo(45);
    }

    @Test
    void aProgramMayReturnToEarlierValues() {
        List.of(40.0, 45.0, 40.0).forEach(speed -> live(null, speed));

        assertThat(book.history("a", "all")).hasSize(3);
    }

    @Test
    void aRetainedMessageCountsOnlyIfNothingWasDecidedOrItsTimeIsLater() {
        retained(null, 40);
        assertThat(inForce()).isEqualTo(40);
        live(null, 41.0);
        request(null);

        retained(null, 40);
        retained(now - 5_000, 42);
        assertThat(inForce()).isNull();
        assertThat(objections).hasSize(2);

        retained(now, 43);
        assertThat(inForce()).isEqualTo(43);
    }

    @Test
    void aWrongClockShutsNoLaterMessageOut() {
        live(now + DAY, 40.0);
        live(null, 41.0);
        assertThat(inForce()).isEqualTo(41);

        now -= DAY;
        live(null, 42.0);
        assertThat(inForce()).isEqualTo(42);
    }
}
