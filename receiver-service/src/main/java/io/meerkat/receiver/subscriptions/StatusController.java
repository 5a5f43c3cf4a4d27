package io.meerkat.receiver.subscriptions;

import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.web.ApiException;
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

    @GetMapping("/api/v1/inputs/{name}/status")
    SubscriptionStatus getSubscriptionStatus(@PathVariable String name) {
        if (Subscription.sourceOf(definitions.get(Kind.INPUT, name)) == null) {
            throw ApiException.notFound("the input '" + name + "' has no from, and so no subscription");
        }
        return board.of(name);
    }
}
