package io.meerkat.receiver.appending;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.util.unit.DataSize;

class ReceiverSettingsTest {
    @Test
    void aTickSoRareThatItWouldLookLikeAnOutageIsRefused() {
        assertThatThrownBy(() ->
                        new ReceiverSettings(Duration.ofSeconds(10), DataSize.ofBytes(1), DataSize.ofBytes(1), true))
                .hasMessageContaining("meerkat.receiver.tick may be at most 2500ms");
    }
}
