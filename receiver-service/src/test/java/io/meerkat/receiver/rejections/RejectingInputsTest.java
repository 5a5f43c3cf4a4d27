package io.meerkat.receiver.rejections;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.InputDefinition;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RejectingInputsTest {
    private Map<String, String> told = Map.of();
    private final RejectingInputs inputs =
            new RejectingInputs(input -> !input.name().equals("deleted"), reasons -> told = reasons);

    private void rejects(String name, String... reasons) {
        var input = (InputDefinition) Definition.parse(Map.of("kind", "input", "name", name, "type", "t"));
        for (String reason : reasons) {
            inputs.rejected(input, new Rejection(1, Instant.EPOCH, name, "", reason, 0, ""));
        }
    }

    @Test
    void anInputIsListedWithItsLastReasonFromTheThirdRejectionUntilAReading() {
        rejects("a", "one", "two");
        assertThat(told).isEmpty();
        rejects("a", "three");
        assertThat(told).isEqualTo(Map.of("a", "three"));
        rejects("a", "four");
        inputs.read("a", 0);
        assertThat(told).isEqualTo(Map.of("a", "four"));

        inputs.read("a", 1);
        rejects("a", "one", "two");
        assertThat(told).isEmpty();
    }

    @Test
    void anyMessageThatIsReadBreaksARow() {
        rejects("a", "one", "two");
        inputs.read("a", 0);
        rejects("a", "one", "two");

        assertThat(told).isEmpty();
    }

    @Test
    void whatWasOnItsWayWhenAnInputWasDeletedDoesNotListIt() {
        rejects("deleted", "one", "two", "three");
        IntStream.range(0, 3).forEach(i -> inputs.rejectedAgain("deleted"));

        assertThat(told).isEmpty();
    }

    @Test
    void theListIsShortAndLaterInputsWaitForRoom() {
        String face = "\uD83D\uDE00";
        for (int i = 0; i <= RejectingInputs.MOST_TOLD; i++) {
            rejects("in" + i, "one", "two", face.repeat(300));
        }
        String last = "in" + RejectingInputs.MOST_TOLD;
        assertThat(told)
                .hasSize(RejectingInputs.MOST_TOLD)
                .doesNotContainKey(last)
                .containsEntry("in0", face.repeat(RejectingInputs.LONGEST_REASON) + "...");

        inputs.forget("in0");
        assertThat(told).containsKey(last);
    }
}
