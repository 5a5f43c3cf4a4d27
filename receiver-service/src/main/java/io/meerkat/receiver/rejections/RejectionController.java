package io.meerkat.receiver.rejections;

import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class RejectionController {
    private final Rejections rejections;

    RejectionController(Rejections rejections) {
        this.rejections = rejections;
    }

    /**
     * List the messages that could not be read. A device seldom shows its owner an error, so each receiver keeps its
     * last 200, until it stops. The newest comes first.
     *
     * <p>To see one, take {@code source} out of an event above and send it.
     *
     * @param input only those of this input
     */
    @ApiResponse(responseCode = "200", description = "One page.")
    @GetMapping("/api/v1/events/rejected")
    Page<Rejection> listRejectedMessages(@RequestParam(required = false) @Nullable String input, Paging paging) {
        long before = paging.afterNumber(Long.MAX_VALUE);
        return paging.page(
                rejections.list().stream()
                        .filter(rejection -> rejection.number() < before)
                        .filter(rejection -> input == null || input.equals(rejection.input()))
                        .limit(paging.fetch())
                        .toList(),
                Rejection::number);
    }
}
