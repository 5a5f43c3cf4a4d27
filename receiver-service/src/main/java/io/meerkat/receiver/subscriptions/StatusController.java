package io.meerkat.receiver.subscriptions;

import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.web.ApiException;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@RestController
class StatusController {
    private final Definitions definitions;
    private final StatusBoard board;

    StatusController(Definitions definitions, StatusBoard board) {
        this.definitions = definitions;
        this.board = board;
    }

    /**
     * See how an input's subscription is doing. Any receiver answers, with what the one that holds the subscription
     * last said.
     */
    @ApiResponse(responseCode = "200", description = "Whether it is connected, its last error and its counts.")
    @ApiResponse(responseCode = "404", description = "There is no such input, or it has no `from`.")
    @GetMapping("/api/v1/inputs/{name}/status")
    SubscriptionStatus getSubscriptionStatus(@Parameter(example = "probe") @PathVariable String name) {
        if (Subscription.sourceOf(definitions.get(Kind.INPUT, name)) == null) {
            throw ApiException.notFound("the input '" + name + "' has no from, and so no subscription");
        }
        return board.of(name);
    }
}
