package io.meerkat.decider.budget;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.decider.deciding.Decider;
import io.meerkat.engine.Inspector;
import io.meerkat.engine.memory.MemoryUsage;
import io.meerkat.messages.LogRecord.Budget;
import io.meerkat.model.value.Node;
import io.meerkat.web.Body;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The budget is a record in the log rather than a setting, since every replica must shed the same state. */
@RestController
@RequestMapping("/api/v1/budget")
class BudgetController {
    private static final int MEBIBYTE = 1 << 20;

    /** Beside the state, the heap must hold the log record in hand, the matches that it causes, and the service itself. */
    private static final int HEAP_PER_BUDGET = 3;

    /**
     * What all rules together may use, and what they do use.
     *
     * @param mebibytes the limit on state
     * @param steps how far a pattern may overdraw what its events pay for, before it is suspended. A step is about one
     *     run looked at.
     * @param usedBytes an estimate of the state that is held
     * @param sheddings how often state has been shed to keep to the budget
     * @param passedOver how many log records made no sense or did not fit
     * @param other the bytes that belong to no one rule, by kind
     * @param rules the bytes of each rule, largest first
     */
    record BudgetView(
            long mebibytes,
            long steps,
            long usedBytes,
            long sheddings,
            long passedOver,
            Map<String, Long> other,
            Map<String, Long> rules) {}

    /**
     * The limits to set.
     *
     * @param mebibytes for state, at least 1 and by default 32. Every decider needs a heap of three times as much.
     * @param steps how far a pattern may overdraw what its events pay for, at least 100,000 and by default 20,000,000
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record BudgetLimits(
            @Nullable Integer mebibytes, @Nullable Integer steps) {}

    private final Decider decider;

    BudgetController(Decider decider) {
        this.decider = decider;
    }

    /**
     * Show the site's budget. All rules share one budget for their state. The answer has the estimated bytes that each
     * holds.
     */
    @ApiResponse(responseCode = "200", description = "The budget and its use.")
    @GetMapping
    BudgetView getBudget() {
        MemoryUsage usage = decider.inspect(Inspector::usage);
        Map<String, Long> rules = new LinkedHashMap<>();
        usage.rules().entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .forEach(rule -> rules.put(rule.getKey(), rule.getValue()));
        return new BudgetView(
                usage.limits().bytes() / MEBIBYTE,
                usage.limits().steps(),
                usage.bytes(),
                usage.sheddings(),
                usage.passedOver(),
                usage.other(),
                rules);
    }

    /**
     * Set the site's budget. It changes on every replica. What is left out returns to its default, and a lower budget
     * sheds state at once.
     */
    @RequestBody(
            content =
                    @Content(
                            mediaType = "application/json",
                            schema = @Schema(implementation = BudgetLimits.class),
                            examples =
                                    @ExampleObject(
                                            name = "default",
                                            summary = "The default",
                                            value = "{\"mebibytes\": 32, \"steps\": 20000000}")))
    @ApiResponse(responseCode = "200", description = "It is in force.")
    @ApiResponse(responseCode = "400", description = "A limit is out of range, or too large for this decider's heap.")
    @PutMapping
    BudgetView putBudget(Body body) {
        Node limits = Node.root(body.document()).allowing("mebibytes", "steps");
        long bytes = limits.get("mebibytes").orElse(Budget.DEFAULT.bytes(), BudgetController::bytes);
        long steps = limits.get("steps").orElse(Budget.DEFAULT.steps(), node ->
                (long) node.integer((int) Budget.LEAST.steps(), Integer.MAX_VALUE));
        decider.command(command -> new Budget(command, bytes, steps));
        return getBudget();
    }

    /** A budget that no heap can hold would stop every replica, and again at each restart. */
    private static long bytes(Node mebibytes) {
        long bytes = (long) MEBIBYTE
                * mebibytes.integer((int) (Budget.LEAST.bytes() / MEBIBYTE), (int) (Budget.MOST.bytes() / MEBIBYTE));
        long heap = Runtime.getRuntime().maxMemory();
        if (bytes > Math.max(Budget.DEFAULT.bytes(), heap / HEAP_PER_BUDGET)) {
            throw mebibytes.error("every decider needs a heap of " + HEAP_PER_BUDGET
                    + " times the budget, and this one has " + heap / MEBIBYTE + " MiB");
        }
        return bytes;
    }
}
