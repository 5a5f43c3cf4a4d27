package io.meerkat.producer.executions;

import io.meerkat.messages.execution.ExecutionStatus;
import io.meerkat.model.value.Node;
import io.meerkat.producer.acting.Producer;
import io.meerkat.producer.history.ExecutionFilter;
import io.meerkat.producer.history.HistoryRow;
import io.meerkat.web.Order;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ExecutionController {
    private final Producer producer;

    ExecutionController(Producer producer) {
        this.producer = producer;
    }

    @GetMapping("/api/v1/executions")
    Page<ExecutionView> listExecutions(
            @RequestParam(required = false) @Nullable String rule,
            @RequestParam(required = false) @Nullable String key,
            @RequestParam(required = false) @Nullable String action,
            @RequestParam(required = false) @Nullable String status,
            @RequestParam(required = false) @Nullable String composite,
            @RequestParam(required = false) @Nullable String order,
            Paging paging) {
        ExecutionStatus wanted = new Node(given(status), "status").ifPresent(node -> node.oneOf(ExecutionStatus.class));
        var filter = new ExecutionFilter(given(rule), given(key), given(action), wanted, given(composite));
        Order direction = Order.of(order);
        long after = paging.afterNumber(direction == Order.OLDEST ? 0 : Long.MAX_VALUE);
        return paging.page(producer.executions(filter, direction, after, paging.fetch()), HistoryRow::seq)
                .map(row -> ExecutionView.of(row.execution(), row.status(), producer.resumesAt(row.execution())));
    }

    /** A form sends its empty fields too. */
    private static @Nullable String given(@Nullable String parameter) {
        return parameter == null || parameter.isEmpty() ? null : parameter;
    }
}
