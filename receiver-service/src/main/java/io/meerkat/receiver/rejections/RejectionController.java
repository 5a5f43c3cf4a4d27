package io.meerkat.receiver.rejections;

import io.meerkat.web.Page;
import io.meerkat.web.Paging;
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

    @GetMapping("/api/v1/events/rejected")
    Page<Rejection> listRejected(@RequestParam(required = false) @Nullable String input, Paging paging) {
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
