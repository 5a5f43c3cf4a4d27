package io.meerkat.decider.deciding;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.messages.Signal;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.CompositeEventView;
import io.meerkat.model.value.Choices;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change to a run, or a composite event.
 *
 * @param signal a run starts or branches, advances, or is dropped; or the rule fires
 * @param rule the rule's name
 * @param composite what a {@code FINAL} gave
 * @param events the ids of the run's events, oldest first
 * @param key the values of the rule's {@code per} fields, joined with {@code /}
 * @param reason why the run halted
 * @param step the step that bound the run's last event
 * @param time when it happened, on the key's clock
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record SignalView(
        @Choices({"CLONE", "TRANSITION", "HALT", "FINAL"}) String signal,
        String rule,
        @Nullable CompositeEventView composite,
        @Nullable List<String> events,
        String key,
        @Nullable String reason,
        @Nullable String step,
        Instant time) {

    static SignalView of(Signal.RunChanged signal) {
        return new SignalView(
                signal.change().name(),
                signal.rule(),
                null,
                signal.run(),
                signal.key(),
                signal.reason(),
                signal.step(),
                Instant.ofEpochMilli(signal.time()));
    }

    static SignalView of(CompositeEvent composite) {
        return new SignalView(
                "FINAL",
                composite.rule(),
                CompositeEventView.of(composite),
                null,
                composite.key(),
                null,
                null,
                Instant.ofEpochMilli(composite.time()));
    }
}
