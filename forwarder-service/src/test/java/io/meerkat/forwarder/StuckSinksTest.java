package io.meerkat.forwarder;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.messages.Trouble;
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
