package io.meerkat.forwarder.sinks;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.messages.DeadLetter;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.CompositeEventView;
import io.meerkat.model.value.Choices;
import io.meerkat.model.value.Node;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A composite event that a sink has moved past without delivering it.
 *
 * @param compositeId what to resend or discard it by
 * @param state {@code resending} while it waits for one more attempt
 * @param attempts how many have failed
 * @param lastError the newest failure
 * @param composite the composite event itself
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record DeadLetterView(
        String compositeId,
        @Choices({"dead", "resending"}) String state,
        int attempts,
        SinkStatus.LastError lastError,
        @Nullable CompositeEventView composite) {

    static DeadLetterView of(DeadLetter letter, Optional<CompositeEvent> event) {
        return new DeadLetterView(
                letter.mark().id(),
                Node.spelling(letter.phase()),
                letter.attempts(),
                SinkStatus.LastError.of(letter.failure()),
                event.map(CompositeEventView::of).orElse(null));
    }
}
