package io.meerkat.system.releases;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.embedded.EmbeddedEngine;
import io.meerkat.model.event.CompositeEvent;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A program that embeds the engine, which releases have allowed since 0.2.0: the snapshot that it takes, and how it goes on. */
final class Library {
    static final String FILE = "library.snapshot";

    private static final Instant TAKEN = Instant.parse("2020-03-02T12:00:00Z");

    private static final String DEFINITIONS = """
            - {kind: table, name: assets, rows: [{source: f1, limit: -18}]}
            - {kind: model, name: road, type: traffic, features: [speed]}
            - {kind: rule, name: held, type: frost, when: celsius > limit, for: 1d}
            - {kind: rule, name: twice, pattern: [{name: knock, type: knock, times: 2}]}
            - {kind: rule, name: slow, type: traffic, when: speed < threshold("road").speed}
            """;

    private Library() {}

    /** One road has learned 50. The other is five samples short of a fit. */
    static void write(Path file) throws IOException {
        var engine = new EmbeddedEngine();
        engine.define(DEFINITIONS);
        engine.learnFrom(speeds("fitted", 0, 60) + "\n" + speeds("short", 0, 45));
        engine.accept(TAKEN, Map.of("type", "frost", "source", "f1", "celsius", -15));
        engine.accept(TAKEN, Map.of("type", "knock", "source", "barn"));
        try (OutputStream out = Files.newOutputStream(file)) {
            engine.snapshot(out);
        }
    }

    static void check(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            EmbeddedEngine engine = EmbeddedEngine.restore(in);
            Instant now = TAKEN.plus(Sequel.LATER);
            List<CompositeEvent> composites = new ArrayList<>(engine.resumeAt(now));
            composites.addAll(engine.define(DEFINITIONS));
            composites.addAll(engine.learnFrom(speeds("short", 45, 60)));
            composites.addAll(engine.accept(now, Map.of("type", "knock", "source", "barn")));
            for (String road : List.of("fitted", "short")) {
                composites.addAll(engine.accept(now, Map.of("type", "traffic", "source", road, "speed", 45)));
            }

            assertThat(composites)
                    .extracting(CompositeEvent::message)
                    .containsExactly(
                            "held raised for f1",
                            "twice matched for barn",
                            "slow raised for fitted",
                            "slow raised for short");
        }
    }

    private static String speeds(String road, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(i -> "{\"type\": \"traffic\", \"source\": \"%s\", %s, \"speed\": %d}"
                        .formatted(road, Depot.at(Duration.ofMinutes(i)), 19 + i % 2 * 60 + i % 3))
                .collect(joining("\n"));
    }
}
