package io.meerkat.receiver.subscriptions;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.meerkat.receiver.rejections.Rejection;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an input's subscription is doing. The counts start when a receiver takes it up.
 *
 * @param input the input's name
 * @param state while it is down, the silences of its sensors are put off for a while
 * @param receiver the one that holds it
 * @param problem what is wrong now
 * @param lastError what was last wrong, and since when
 * @param messages acknowledged, the rejected and ignored ones included
 * @param events stored, including any that the log's readers then knew for a redelivery
 * @param rejected messages that could not be read
 * @param ignored retained and empty MQTT messages, and Kafka's tombstones
 * @param lastMessage when the last message came
 * @param lastRejected the last message that could not be read
 * @param warnings what was last assumed in reading a message
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record SubscriptionStatus(
        String input,
        State state,
        @Nullable String receiver,
        @Nullable String problem,
        @Nullable Fault lastError,
        long messages,
        long events,
        long rejected,
        long ignored,
        @Nullable Instant lastMessage,
        @Nullable Rejection lastRejected,
        List<String> warnings) {
    enum State {
        @JsonProperty("connected")
        CONNECTED,
        @JsonProperty("connecting")
        CONNECTING,
        @JsonProperty("down")
        DOWN
    }

    /**
     * What was last wrong with a subscription.
     *
     * @param time since when
     * @param reason the fault in words
     */
    @JsonTypeName("SubscriptionFault")
    record Fault(Instant time, String reason) {}

    /** Of a subscription that no receiver has reported on. */
    static SubscriptionStatus unheld(String input, @Nullable String problem) {
        State state = problem == null ? State.CONNECTING : State.DOWN;
        return new SubscriptionStatus(input, state, null, problem, null, 0, 0, 0, 0, null, null, List.of());
    }
}
