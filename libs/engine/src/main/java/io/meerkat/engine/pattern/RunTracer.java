package io.meerkat.engine.pattern;

import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.messages.Signal;
import io.meerkat.messages.Signal.Change;
import io.meerkat.model.definition.Step;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Emits the CLONE, TRANSITION and HALT signals while its rule is traced, and otherwise costs next to nothing. */
record RunTracer(Rule rule, List<Step> steps) {
    boolean isOn() {
        return rule.context().isTraced(rule.name());
    }

    void moved(Change change, Key key, Run run) {
        if (isOn()) {
            signal(change, key, run, run.time(), null);
        }
    }

    /** Records that a run has ended without a match. The key's state keeps the reason, for explanations. */
    void ended(Key key, Runs runs, Run run, long time, String reason) {
        runs.recordHalt(reason, time);
        halted(key, run, time, reason);
    }

    void halted(Key key, Run run, long time, String reason) {
        if (isOn()) {
            signal(Change.HALT, key, run, time, reason);
        }
    }

    private void signal(Change change, Key key, Run run, long time, @Nullable String reason) {
        List<String> events =
                run.chain().stream().map(binding -> binding.event().displayId()).toList();
        rule.context().countTraced(events.size());
        String step = steps.get(run.step()).name();
        rule.context()
                .decide(new Decision.Traced(
                        new Signal.RunChanged(change, rule.name(), rule.display(key), events, step, time, reason)));
    }
}
