package io.meerkat.receiver.rejections;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RejectionsTest {
    private final Rejections rejections = new Rejections(() -> 0, new SimpleMeterRegistry());

    @Test
    void aNoisyInputCannotHideAnothersMessage() {
        rejections.add("quiet", "a/b", "why", "x".getBytes(UTF_8));
        for (int i = 0; i < 1000; i++) {
            rejections.add("noisy", "c/d", "why", "y".repeat(10_000).getBytes(UTF_8));
        }

        List<Rejection> kept = rejections.list();
        assertThat(kept)
                .hasSize(Rejections.KEPT)
                .endsWith(new Rejection(1, Instant.EPOCH, "quiet", "a/b", "why", 1, "x"));
        assertThat(kept.get(0).number()).isEqualTo(1001);
        assertThat(kept.get(0).excerpt()).isEqualTo("y".repeat(500) + "...");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"t\": 1, \"api_key\": \"a \\\" hunter2\", \"u\": 2}",
                "{\"t\": 1, \"Password\":\"hunter2",
                "t=1&access_token=hunter2&u=2",
                "<t>1</t><secret>hunter2</secret>",
                "<a t='1' apiKey='hunter2'/>",
                "t,password,u\n1,hunter2,2",
                "t: Bearer hunter2",
                "tcp://me:hunter2@broker"
            })
    void whatLooksLikeASecretIsMasked(String text) {
        rejections.add(null, text, text, text.getBytes(UTF_8));

        assertThat(rejections.list().get(0).toString())
                .doesNotContain("hunter2")
                .contains("***");
    }

    @Test
    void bytesThatAreNoTextAreSpelledOut() {
        rejections.add(null, "a", "why", new byte[] {0x1F, (byte) 0x8B, 0x1B, 'a'});

        assertThat(rejections.list().get(0).excerpt()).isEqualTo("\\u001f\uFFFD\\u001ba");
    }
}
