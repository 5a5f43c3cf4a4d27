package io.meerkat.forwarder;

import static io.meerkat.connectors.testing.Composites.alarm;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.messages.Trouble;
import io.meerkat.model.event.CompositeEvent;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StuckSinksTest {
    @AutoClose
    private final SimulatedForwarders forwarders = new SimulatedForwarders(1);

    private List<Trouble> reportsAfter(long millis) {
        forwarders.site.world.runFor(millis);
        return forwarders.site.broker.messages(Topic.LOG, Trouble.class);
    }

    @Test
    void aSinkThatFailsToRepeatItsAlarmsForAMinuteIsATroubleWhateverElseItPasses() {
        forwarders.callKind = "alertmanager";
        forwarders.register(forwarders.add(), "warm");
        CompositeEvent raise = alarm("warm", "f1", CompositeEvent.State.RAISED, "warning", 0);
        forwarders.produce(raise);
        assertThat(reportsAfter(10_000)).isEmpty();
        forwarders.answers.put(raise.id(), CallResult.answered(503));

        assertThat(reportsAfter(80_000)).isEmpty();
        forwarders.produce("another-rule", 1);
        forwarders.produce(alarm("warm", "f1", CompositeEvent.State.ACKNOWLEDGED, "warning", 0));
        assertThat(reportsAfter(35_000))
                .singleElement()
                .satisfies(report -> assertThat(report.message()).contains("stuck", "503"));

        forwarders.answers.clear();
        assertThat(reportsAfter(10_000)).map(report -> report.millis() > 0).containsExactly(true, false);
    }

    @Test
    void aSinkThatFailsAtOneEventForAMinuteIsATroubleUntilItMovesOn() {
        forwarders.register(forwarders.add(), "dry");
        forwarders.answers.put("c0", CallResult.answered(503));
        forwarders.answers.put("c1", CallResult.answered(503));
        forwarders.produce("dry", 2);

        assertThat(reportsAfter(50_000)).isEmpty();
        forwarders.answers.remove("c0");
        assertThat(reportsAfter(50_000)).isEmpty();
        assertThat(reportsAfter(30_000)).singleElement().satisfies(report -> {
            assertThat(report.kind()).isEqualTo(Trouble.Kind.SINK_STUCK);
            assertThat(report.key()).isEqualTo("archive");
            assertThat(report.message()).contains("503");
        });

        forwarders.answers.clear();
        assertThat(reportsAfter(10_000)).map(report -> report.millis() > 0).containsExactly(true, false);
    }
}
