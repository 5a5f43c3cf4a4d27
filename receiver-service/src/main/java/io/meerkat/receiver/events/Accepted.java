package io.meerkat.receiver.events;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;

/**
 * The answer to events that were stored.
 *
 * @param warnings what an input assumed, passed over or set to missing
 */
record Accepted(
        int accepted,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> warnings) {}
