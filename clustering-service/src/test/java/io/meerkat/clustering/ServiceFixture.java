package io.meerkat.clustering;

import static io.meerkat.clustering.Roads.WALL;
import static io.meerkat.clustering.Roads.jsonLines;
import static io.meerkat.clustering.Roads.readings;

import io.meerkat.bus.Topic;
import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.LogRecord.Thresholds;
import io.meerkat.messages.Stamp;
import io.meerkat.model.event.Reading;
import io.meerkat.service.testing.Response;
import io.meerkat.service.testing.RunningService;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** One running service for a class of tests, and their ways to play the operator and the receiver. */
abstract class ServiceFixture {
    static final String MODELS = "/api/v1/models/";

    @TempDir
    static Path folder;

    static RunningService service;

    @BeforeAll
    static void start() {
        service = RunningService.start(folder, Map.of("meerkat.clustering.save-every", "1h"), ClusteringService.class);
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    static Response define(String name, String properties) {
        return service.put(MODELS + name, Roads.model(name, properties));
    }

    /** Defines a model, and teaches it a threshold of 60 for the road "a". */
    static Response train(String name, String properties) {
        define(name, properties).expect(201);
        return service.post(MODELS + name + "/history", jsonLines(readings(name, "a", 0, 100, 20, 100)))
                .expect(200);
    }

    static Stamp receive(List<Reading> readings) {
        Stamp stamp = new Stamp(UUID.randomUUID().toString(), WALL, 0, List.of());
        service.publish(Topic.LOG, new EventBatch(stamp, 0, readings, true));
        return stamp;
    }

    static List<Map<String, Object>> fits(String name) {
        return service.get(MODELS + name + "/thresholds").expect(200).items();
    }

    static List<Thresholds> published(String name) {
        return service.messages(Topic.LOG, Thresholds.class).stream()
                .filter(record -> record.model().equals(name))
                .toList();
    }

    static List<Double> publishedSpeeds(String name) {
        return published(name).stream()
                .flatMap(record -> record.entries().stream())
                .map(entry -> entry.values().get("speed"))
                .toList();
    }
}
