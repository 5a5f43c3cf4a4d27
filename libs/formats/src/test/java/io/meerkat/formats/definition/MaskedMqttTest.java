package io.meerkat.formats.definition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.definition.Definition;
import org.junit.jupiter.api.Test;

class MaskedMqttTest {
    @Test
    void aWebSocketsPathAndAClientCertificateAreMaskedAndTheDefinitionStaysValid() {
        String yaml = """
                kind: action
                name: pump
                mqtt: {url: "wss://hub/hidden?token=hidden", topic: t, alpn: shown,
                       clientCert: "{secret.hidden}", clientKey: "{secret.hidden}"}
                """;
        Definition action = DefinitionFiles.read("action", yaml.getBytes(UTF_8)).get(0);

        Definition masked = Definition.parse(MaskedDefinitions.mask(action.document()));

        assertThat(masked.document().toString()).contains("wss://hub/", "shown").doesNotContain("hidden");
    }
}
