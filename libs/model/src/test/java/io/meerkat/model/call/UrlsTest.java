package io.meerkat.model.call;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.SinkDefinition;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UrlsTest {
    @ParameterizedTest
    @CsvSource({"farm_db_1:5432, farm_db_1, 5432", "_a.b_.test, _a.b_.test, 1", "[::1]:80, [::1], 80"})
    void aHostIsKeptAsItWasWritten(String authority, String host, int port) {
        assertThat(Urls.origin(authority).host()).isEqualTo(host);
        assertThat(Urls.origin(authority).portOr(1)).isEqualTo(port);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "barn:1_0", "a b", "a_b..c", "user@a_b"})
    void whatIsNoHostIsRefused(String authority) {
        assertThatThrownBy(() -> Urls.origin(authority)).hasMessageContaining("is not a host");
    }

    @ParameterizedTest
    @CsvSource({
        "http, http://farm_hub/on, method",
        "mqtt, tcp://farm_hub, topic",
        "amqp, amqp://farm_hub, routingKey",
        "kafka, kafka://farm_hub, topic"
    })
    void everyProtocolTakesAnUnderscore(String protocol, String url, String property) {
        var sink = (SinkDefinition)
                Definition.parse(Map.of("kind", "sink", "name", "s", protocol, Map.of("url", url, property, "PUT")));

        assertThat(sink.call().toString()).contains("farm_hub");
    }
}
