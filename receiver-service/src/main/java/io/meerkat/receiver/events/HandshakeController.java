package io.meerkat.receiver.events;

import io.meerkat.web.TakesAnyQuery;
import io.swagger.v3.oas.annotations.Hidden;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RestController;

/**
 * Answers the validation request of CloudEvents' HTTP webhooks, by which a sender asks whether it may post. Whoever may
 * post may ask, and is allowed at once, so no callback is ever called.
 */
@Hidden
@RestController
class HandshakeController {
    private final Inputs inputs;

    HandshakeController(Inputs inputs) {
        this.inputs = inputs;
    }

    @TakesAnyQuery
    @RequestMapping(
            method = RequestMethod.OPTIONS,
            path = {"/api/v1/events", "/api/v1/inputs/{name}/events"})
    ResponseEntity<Void> allow(
            @PathVariable(required = false) @Nullable String name,
            @RequestHeader(name = "WebHook-Request-Origin", required = false) @Nullable String origin) {
        if (name != null) {
            // This refuses an input that does not exist.
            inputs.get(name);
        }
        ResponseEntity.BodyBuilder answer = ResponseEntity.ok().allow(HttpMethod.POST, HttpMethod.OPTIONS);
        if (origin != null) {
            answer.header("WebHook-Allowed-Origin", origin).header("WebHook-Allowed-Rate", "*");
        }
        return answer.build();
    }
}
