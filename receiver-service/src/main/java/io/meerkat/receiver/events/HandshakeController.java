package io.meerkat.receiver.events;

import io.meerkat.web.TakesAnyQuery;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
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
@RestController
@RequestMapping("/api/v1")
class HandshakeController {
    private static final String REQUEST_ORIGIN = "WebHook-Request-Origin";
    private static final String ALLOWED =
            "The sender may post. If it gave its name, `WebHook-Allowed-Origin` and `WebHook-Allowed-Rate` say so too.";

    /**
     * The leave to post events.
     *
     * @param rate how many requests a minute are allowed, which is always {@code *}, for any number
     */
    record WebhookConsent(String rate) {}

    private final Inputs inputs;

    HandshakeController(Inputs inputs) {
        this.inputs = inputs;
    }

    /**
     * Ask for leave to send events. This is the handshake of CloudEvents' webhooks, which some senders make first.
     *
     * @param origin the sender's name
     */
    @TakesAnyQuery
    @ApiResponse(responseCode = "200", description = ALLOWED)
    @RequestMapping(method = RequestMethod.OPTIONS, path = "/events")
    ResponseEntity<WebhookConsent> askToSendEvents(
            @RequestHeader(name = REQUEST_ORIGIN, required = false) @Nullable String origin) {
        var consent = new WebhookConsent("*");
        ResponseEntity.BodyBuilder answer = ResponseEntity.ok().allow(HttpMethod.POST, HttpMethod.OPTIONS);
        if (origin != null) {
            answer.header("WebHook-Allowed-Origin", origin).header("WebHook-Allowed-Rate", consent.rate());
        }
        return answer.contentType(MediaType.APPLICATION_JSON).body(consent);
    }

    /**
     * Ask for leave to send data through an input. This is the handshake of CloudEvents' webhooks, which some senders make
     * first.
     *
     * @param origin the sender's name
     */
    @TakesAnyQuery
    @ApiResponse(responseCode = "200", description = ALLOWED)
    @ApiResponse(responseCode = "404", description = "There is no input of that name.")
    @RequestMapping(method = RequestMethod.OPTIONS, path = "/inputs/{name}/events")
    ResponseEntity<WebhookConsent> askToSendThroughInput(
            @PathVariable String name,
            @RequestHeader(name = REQUEST_ORIGIN, required = false) @Nullable String origin) {
        // This refuses an input that does not exist.
        inputs.get(name);
        return askToSendEvents(origin);
    }
}
