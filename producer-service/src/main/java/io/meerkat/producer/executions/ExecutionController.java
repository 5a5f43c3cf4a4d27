package io.meerkat.producer.executions;

import io.meerkat.model.execution.Status;
import io.meerkat.model.value.Node;
import io.meerkat.producer.acting.Producer;
import io.meerkat.producer.store.ProducerStore;
import io.meerkat.support.web.Order;
import io.meerkat.support.web.Page;
import io.meerkat.support.web.Paging;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "executions", description = "Runs of actions, with their attempts and outcomes")
class ExecutionController {
    private final Producer producer;

    ExecutionController(Producer producer) {
        this.producer = producer;
    }

    @GetMapping("/api/v1/executions")
    @Operation(
            summary = "List executions, oldest first",
            description = "An execution must meet every filter that is given.")
    @ApiResponse(responseCode = "200", description = "One page")
    Page<ExecutionView> listExecutions(
            @Parameter(description = "The rule that fired") @RequestParam(required = false) @Nullable String rule,
            @Parameter(description = "The key, as displayed") @RequestParam(required = false) @Nullable String key,
            @Parameter(description = "The action's name") @RequestParam(required = false) @Nullable String action,
            @Parameter(description = "pending, running, retrying, succeeded, failed, expired or unknown")
                    @RequestParam(required = false)
                    @Nullable
                    String status,
            @Parameter(description = "The id of the composite event") @RequestParam(required = false) @Nullable
                    String composite,
            @Parameter(description = Order.DESCRIPTION) @RequestParam(required = false) @Nullable String order,
            Paging paging) {
        Status wanted = new Node(given(status), "status").ifPresent(node -> node.oneOf(Status.class));
        var filter = new ProducerStore.Filter(given(rule), given(key), given(action), wanted, given(composite));
        List<ProducerStore.Row> found = Order.of(order) == Order.OLDEST
                ? producer.executions(filter, paging.afterNumber(0), paging.fetch())
                : producer.executionsBack(filter, paging.afterNumber(Long.MAX_VALUE), paging.fetch());
        return paging.page(found, ProducerStore.Row::seq)
                .map(row -> ExecutionView.of(row.execution(), producer.resumesAt(row.execution())));
    }

    /** A form sends its empty fields too. */
    private static @Nullable String given(@Nullable String parameter) {
        return parameter == null || parameter.isEmpty() ? null : parameter;
    }
}
