package io.meerkat.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.host.CannotStartException;
import io.meerkat.sample.barn.BarnService;
import io.meerkat.sample.field.FieldService;
import io.meerkat.service.testing.RunningService;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TokensTest {
    private static String[] as(String token) {
        return new String[] {"Authorization", "Bearer " + token};
    }

    @Test
    void eachTokenAllowsOnlyItsOwnWork(@TempDir Path folder) {
        var tokens = Map.of(
                "meerkat.security.admin-token",
                "boss\n",
                "meerkat.security.ingest-token",
                "sensor",
                "meerkat.security.read-token",
                "screen");
        String rule = "pattern: [{name: a, type: water}]";
        try (var farm = RunningService.start(folder, tokens, BarnService.class, FieldService.class)) {
            assertThat(farm.get("/api/v1/rules").expect(401).header("WWW-Authenticate"))
                    .isEqualTo("Bearer");
            assertThat(farm.get("/api/v1/rules", as("bos")).expect(401).detail())
                    .contains("Bearer");
            farm.post("/api/v1/events", "1").expect(401);
            farm.get("/actuator/prometheus").expect(401);

            farm.put("/api/v1/rules/a", rule, as("boss")).expect(201);
            farm.post("/api/v1/events", "1", as("boss")).expect(200);

            farm.post("/api/v1/events", "1", as("sensor")).expect(200);
            farm.post("/api/v1/inputs/any/events", "1", as("sensor")).expect(200);
            farm.get("/api/v1/rules", as("sensor")).expect(403);
            farm.put("/api/v1/rules/a", rule, as("sensor")).expect(403);

            farm.get("/api/v1/rules/a", as("screen")).expect(200);
            farm.get("/actuator/prometheus", as("screen")).expect(200);
            farm.post("/api/v1/events", "1", as("screen")).expect(403);
            assertThat(farm.delete("/api/v1/rules/a", as("screen")).expect(403).detail())
                    .contains("may only read");

            assertThat(farm.get("/actuator/health/readiness").expect(200).text())
                    .doesNotContain("followers");
            for (String health : List.of("/actuator/health", "/actuator/health/readiness")) {
                assertThat(farm.get(health, as("sensor")).text()).doesNotContain("followers");
            }
            assertThat(farm.get("/swagger-ui.html", "X-Forwarded-Proto", "https", "X-Forwarded-Host", "farm.test")
                            .header("Location"))
                    .as("behind a proxy")
                    .isIn("/swagger-ui/index.html", "https://farm.test/swagger-ui/index.html");
            assertThat(farm.get("/actuator/health/readiness", as("screen")).text())
                    .contains("followers");
            farm.get("/swagger-ui/index.html").expect(200);
            assertThat(RawHttp.exchange(
                            farm.uri("/"), "GET /api/v1/rules", "farm.test", "Authorization: bearer screen\r\n\r\n"))
                    .startsWith("HTTP/1.1 200");
        }
    }

    @Test
    void tokensThatWouldMisleadStopTheStartBeforeAnythingIsWritten(@TempDir Path folder) {
        assertThatThrownBy(() -> RunningService.start(
                        folder, Map.of("meerkat.security.read-token", "screen"), FieldService.class))
                .isInstanceOf(CannotStartException.class)
                .hasMessageContaining("without an admin token");
        assertThat(folder.resolve("data")).doesNotExist();
    }
}
