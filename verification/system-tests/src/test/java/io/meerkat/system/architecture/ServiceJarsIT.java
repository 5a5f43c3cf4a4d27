package io.meerkat.system.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A service's jar holds a large library only if the service uses it. */
class ServiceJarsIT {

    @ParameterizedTest
    @CsvSource({
        "decider, ''",
        "clustering, netty-codec-mqtt",
        "receiver, netty-codec-mqtt httpclient5 kafka-clients",
        "producer, netty-codec-mqtt httpclient5 hibernate-core",
        "forwarder, netty-codec-mqtt httpclient5 kafka-clients postgresql hibernate-core"
    })
    void itHoldsOnlyTheConnectorsThatItUses(String service, String expected) throws IOException {
        Path path =
                Path.of(System.getProperty("meerkat.root"), service + "-service/target/" + service + "-service.jar");
        try (var jar = new JarFile(path.toFile())) {
            Stream<String> held = Stream.of(
                            "netty-codec-mqtt", "httpclient5", "kafka-clients", "postgresql", "hibernate-core")
                    .filter(library -> jar.stream()
                            .anyMatch(entry -> entry.getName().startsWith("BOOT-INF/lib/" + library + "-")));

            assertThat(held.collect(Collectors.joining(" "))).isEqualTo(expected);
        }
    }
}
