package io.meerkat.receiver.events;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.model.value.Json;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.springframework.http.MediaType;

/**
 * The answer to events that were stored.
 *
 * @param accepted how many events were stored
 * @param warnings what an input assumed, passed over or set to missing
 */
record Accepted(
        int accepted,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> warnings) {
    /** Writes the answer itself, because Spring's search for a converter would be a tenth of a small post's cost. */
    void send(HttpServletResponse response) throws IOException {
        byte[] json = Json.MAPPER.writeValueAsBytes(this);
        response.setStatus(HttpServletResponse.SC_ACCEPTED);
        response.setContentType(MediaType.APPLICATION_JSON_VALUE);
        response.setContentLength(json.length);
        response.getOutputStream().write(json);
    }
}
