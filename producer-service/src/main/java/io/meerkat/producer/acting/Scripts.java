package io.meerkat.producer.acting;

import io.meerkat.messages.execution.Cause;
import io.meerkat.messages.execution.Execution;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.ActionDefinition;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.value.Json;
import io.meerkat.replication.definitions.Definitions;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the definition that an execution goes by: its pinned one, or else the one in force. Thread-safe. */
final class Scripts {
    private static final int MOST_PARSED = 256;

    private final Definitions definitions;
    private final Map<String, Optional<ActionDefinition>> parsed = new HashMap<>();
    private volatile @Nullable String problem;

    Scripts(Definitions definitions) {
        this.definitions = definitions;
    }

    Script of(Execution execution) {
        Execution.Pin pin = execution.pin();
        Optional<ActionDefinition> definition = pin != null
                ? pinned(pin.definition())
                : definitions.find(Kind.ACTION, execution.action()).map(entry -> (ActionDefinition) entry.definition());
        return new Script(execution, definition.orElse(null));
    }

    /** Whether the definitions include all that was defined before the cause. */
    boolean hasRead(Cause cause) {
        return definitions.follower().hasPassed(cause.epoch(), cause.offset());
    }

    Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    private synchronized Optional<ActionDefinition> pinned(String json) {
        if (parsed.size() > MOST_PARSED) {
            parsed.clear();
        }
        return parsed.computeIfAbsent(json, this::parse);
    }

    private Optional<ActionDefinition> parse(String json) {
        try {
            return Optional.of((ActionDefinition) Definition.parseAccepted(Json.parse(json)));
        } catch (BadInputException e) {
            problem = "a peer has started an action that only a later release of Meerkat can run: " + e.getMessage();
            return Optional.empty();
        }
    }
}
