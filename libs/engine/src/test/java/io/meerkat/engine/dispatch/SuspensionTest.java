package io.meerkat.engine.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.pattern.PatternHandler;
import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.rule.Handler;
import io.meerkat.engine.rule.Moment;
import io.meerkat.engine.rule.Rule;
import io.meerkat.model.catalog.Registered;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Form;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SuspensionTest {
    @Test
    void aRuleThatThrowsIsSuspendedWhileTheOthersCarryOn() {
        List<Decision> decisions = new ArrayList<>();
        Moment moment = new Moment(decisions::add);
        Dispatcher dispatcher = new Dispatcher(moment, true);
        Handler<?> broken = handler("broken", moment);
        dispatcher.add(broken);
        dispatcher.add(handler("sound", moment));
        // A slot that no key has makes the handler fail, as a fault in it would.
        broken.attach(broken.keys(), -1);

        dispatcher.accept(new Event("receiver", 1, null, "t", "s", Event.NO_TIME, 0, Fields.EMPTY), null, false);

        assertThat(broken.rule().suspended()).startsWith("it failed on key 's'");
        assertThat(decisions)
                .extracting(decision -> ((Decision.Fired) decision).composite().rule())
                .containsExactly("sound");
    }

    private static Handler<?> handler(String name, Moment moment) {
        var definition = (RuleDefinition) Definition.parse(
                Map.of("kind", "rule", "name", name, "pattern", List.of(Map.of("name", "a", "type", "t"))));
        return new PatternHandler(
                new Rule(new Registered(definition, 1, name, name), moment, null), (Form.Pattern) definition.form());
    }
}
