package io.meerkat.decider.budget;

import io.meerkat.decider.deciding.Decider;
import io.meerkat.engine.Inspector;
import io.meerkat.engine.memory.MemoryUsage;
import io.meerkat.messages.LogRecord.Budget;
import io.meerkat.model.value.Node;
import io.meerkat.web.Body;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The budget is a record in the log rather than a setting, since every replica must shed the same state. */
@RestController
@RequestMapping("/api/v1/budget")
class BudgetController {
    private static final int MEBIBYTE = 1 << 20;

    /** Beside the state, a heap holds a record, its FINALs and the service itself. */
    private static final int HEAP_PER_BUDGET = 3;

    private final Decider decider;

    BudgetController(Decider decider) {
        this.decider = decider;
    }

    @GetMapping
    Map<String, Object> budget() {
        MemoryUsage usage = decider.inspect(Inspector::usage);
        Map<String, Long> rules = new LinkedHashMap<>();
        usage.rules().entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .forEach(rule -> rules.put(rule.getKey(), rule.getValue()));
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("mebibytes", usage.limits().bytes() / MEBIBYTE);
        document.put("steps", usage.limits().steps());
        document.put("usedBytes", usage.bytes());
        document.put("sheddings", usage.sheddings());
        document.put("passedOver", usage.passedOver());
        document.put("other", usage.other());
        document.put("rules", rules);
        return document;
    }

    @PutMapping
    Map<String, Object> set(Body body) {
        Node limits = Node.root(body.document()).allowing("mebibytes", "steps");
        long bytes = limits.get("mebibytes").orElse(Budget.DEFAULT.bytes(), BudgetController::bytes);
        long steps = limits.get("steps").orElse(Budget.DEFAULT.steps(), node ->
                (long) node.integer((int) Budget.LEAST.steps(), Integer.MAX_VALUE));
        decider.command(command -> new Budget(command, bytes, steps));
        return budget();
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
