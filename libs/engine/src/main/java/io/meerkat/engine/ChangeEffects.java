package io.meerkat.engine;

import static io.meerkat.engine.rule.ValueText.count;

import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.rule.ValueText;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.event.CompositeEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** What an engine did at once on a change of definition. A dry run gets it from a copy of the engine. */
public final class ChangeEffects {
    private static final int KEYS_NAMED = 3;

    private final Kind kind;
    private final String name;
    private final Tally cleared = new Tally();
    private final Tally raised = new Tally();
    private final Tally matched = new Tally();
    private final Map<String, Integer> actions = new TreeMap<>();
    private int routed;
    private int haltedRuns;
    private boolean dropsState;

    /** Counts composite events, and names the first few. */
    private static final class Tally {
        private final List<String> named = new ArrayList<>();
        private int number;

        void add(CompositeEvent composite) {
            if (number++ < KEYS_NAMED) {
                String key = ValueText.truncate(composite.key(), 80);
                named.add(key.isEmpty() ? composite.rule() : composite.rule() + " for " + key);
            }
        }

        String describe(String noun) {
            return count(number, noun) + " (" + String.join(", ", named)
                    + (number > KEYS_NAMED ? " and " + (number - KEYS_NAMED) + " more)" : ")");
        }
    }

    private ChangeEffects(DefinitionChange change) {
        this.kind = change.kind();
        this.name = change.name();
    }

    /** Applies the change as {@link Engine#apply} does, and notes its decisions on their way to the target. */
    public static ChangeEffects apply(Engine engine, DefinitionChange change, Consumer<Decision> target) {
        var effects = new ChangeEffects(change);
        List<Inspector.Status> before = effects.rulesConcerned(engine);
        engine.apply(change, target.andThen(effects::note));
        if (!before.isEmpty()) {
            effects.haltedRuns = Math.max(0, openRuns(before) - openRuns(effects.rulesConcerned(engine)));
            effects.dropsState |= effects.haltedRuns > 0;
        }
        return effects;
    }

    public int cleared() {
        return cleared.number;
    }

    public int raised() {
        return raised.number;
    }

    /** The names of the actions that were asked for. */
    public List<String> actions() {
        return List.copyOf(actions.keySet());
    }

    /** Whether a run or an alarm was ended by the change itself, rather than by judging the last values again. */
    public boolean dropsState() {
        return dropsState;
    }

    /** As in "this cleared 1 active alarm (warm for room-1), and ran the action fan-off". Empty if nothing happened. */
    public Optional<String> describe(boolean done) {
        List<String> deeds = new ArrayList<>();
        if (haltedRuns > 0) {
            deeds.add((done ? "halted " : "halt ") + count(haltedRuns, "open run"));
        }
        if (cleared.number > 0) {
            deeds.add((done ? "cleared " : "clear ") + cleared.describe("active alarm"));
        }
        if (raised.number > 0) {
            deeds.add((done ? "raised " : "raise ") + raised.describe("alarm"));
        }
        if (matched.number > 0) {
            deeds.add((done ? "gave " : "give ") + matched.describe("other composite event"));
        }
        if (!actions.isEmpty()) {
            List<String> runs = new ArrayList<>();
            actions.forEach((action, times) -> runs.add(times == 1 ? action : action + " " + times + " times"));
            deeds.add((done ? "ran" : "run")
                    + (runs.size() == 1 ? " the action " : " the actions ")
                    + ValueText.listFirst(runs));
        }
        if (routed > 0) {
            deeds.add((done ? "gave" : "give") + " the route " + count(routed, "active alarm") + " to tell of");
        }
        if (deeds.isEmpty()) {
            return Optional.empty();
        }
        String last = deeds.remove(deeds.size() - 1);
        return Optional.of((done ? "this " : "this would ")
                + (deeds.isEmpty() ? last : String.join(", ", deeds) + " and " + last));
    }

    /** The rules whose runs the change can halt. */
    private List<Inspector.Status> rulesConcerned(Engine engine) {
        return switch (kind) {
            case RULE -> engine.inspect().status(name).stream().toList();
            case SITE -> engine.inspect().statuses();
            default -> List.of();
        };
    }

    private static int openRuns(List<Inspector.Status> rules) {
        return rules.stream().mapToInt(Inspector.Status::openRuns).sum();
    }

    private void note(Decision decision) {
        if (decision instanceof Decision.Fired fired && !fired.composite().isReport()) {
            CompositeEvent composite = fired.composite();
            switch (composite.state()) {
                case CLEARED -> cleared.add(composite);
                case RAISED -> raised.add(composite);
                default -> matched.add(composite);
            }
            dropsState |= composite.reason() != null;
            fired.actions().forEach(action -> actions.merge(action, 1, Integer::sum));
        } else if (decision instanceof Decision.Routed && kind == Kind.ROUTE) {
            routed++;
        }
    }
}
