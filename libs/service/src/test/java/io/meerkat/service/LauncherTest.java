package io.meerkat.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.BusUnavailableException;
import io.meerkat.bus.Topic;
import io.meerkat.bus.testing.TestBroker;
import io.meerkat.formats.document.Documents;
import io.meerkat.host.testing.Waiting;
import io.meerkat.messages.LogRecord.History;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.sample.barn.BarnService;
import io.meerkat.sample.field.FieldService;
import io.meerkat.service.database.Bookmarks;
import io.meerkat.service.database.Database;
import io.meerkat.service.testing.RunningService;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ConfigurableApplicationContext;

class LauncherTest {
    private static final String RULE = "pattern: [{name: a, type: water}]";
    private static final History HISTORY = new History("h", "hens", List.of());

    @TempDir
    Path folder;

    private static Status health(ConfigurableApplicationContext context) {
        return context.getBean("busHealthIndicator", HealthIndicator.class)
                .health()
                .getStatus();
    }

    private static Definitions definitions(ConfigurableApplicationContext context) {
        return context.getBean("definitions", Definitions.class);
    }

    private static Definition rule() {
        return Definition.parse(Documents.parse(("kind: rule\nname: dry\n" + RULE).getBytes(UTF_8))
                .get(0));
    }

    @Test
    void servicesShareOneContextAndCarryOnAfterARestart() {
        try (var farm = RunningService.start(folder, BarnService.class, FieldService.class)) {
            String tag = farm.put("/api/v1/rules/dry", RULE).expect(201).header("ETag");
            farm.put("/api/v1/rules/gone", RULE).expect(201);
            farm.delete("/api/v1/rules/gone").expect(204);
            farm.publish(Topic.LOG, HISTORY);
            try (Stream<String> watching = farm.lines("/api/v1/watch")) {
                farm.stop();
                assertThat(watching.toList()).as("a stream ends cleanly").contains(":");
            }
            farm.publish(Topic.LOG, HISTORY);

            farm.brokerAway(true);
            farm.startUnready();
            farm.get("/actuator/health/readiness").expect(503);
            assertThat(farm.get("/api/v1/rules/dry").expect(200).header("ETag")).isEqualTo(tag);
            farm.get("/api/v1/rules/gone").expect(503);

            farm.brokerAway(false);
            farm.awaitReady();
            farm.get("/api/v1/rules/gone").expect(404);
            assertThat(farm.get("/api/v1/rules/hens/tally").json()).containsEntry("total", 2.0);

            Bookmarks bookmarks = farm.bean(Bookmarks.class);
            assertThatThrownBy(() -> farm.bean(Database.class).write(() -> {
                        bookmarks.save("undone", new Bookmark("far"));
                        throw new IllegalStateException("the state could not be saved");
                    }))
                    .isInstanceOf(IllegalStateException.class);
            assertThat(bookmarks.load("undone")).isEqualTo(Bookmark.START);
        }
    }

    @Test
    void standaloneKeepsItsLogInTheDataFolder() {
        try (var context =
                Launcher.standalone(BarnService.class).start("--server.port=0", "--meerkat.data-dir=" + folder)) {
            assertThat(definitions(context).put(rule(), null).outcome()).isInstanceOf(Outcome.Created.class);
            assertThat(folder.resolve("bus")).isNotEmptyDirectory();
        }
    }

    @Test
    @Tag("long")
    void aServiceStartsBeforeItsBrokerAndAnotherJoinsFromAnEmptyFolder() {
        try (TestBroker broker = TestBroker.start()) {
            Function<String, ConfigurableApplicationContext> replica =
                    name -> Launcher.service("barn", 0, BarnService.class)
                            .start(
                                    "--meerkat.data-dir=" + folder.resolve(name),
                                    "--spring.rabbitmq.addresses=" + broker.address(),
                                    "--meerkat.site=farm");
            broker.stop();

            try (var first = replica.apply("first")) {
                await().atMost(Waiting.PATIENCE).until(() -> health(first).equals(Status.DOWN));
                assertThatThrownBy(() -> definitions(first).put(rule(), null))
                        .isInstanceOf(BusUnavailableException.class);

                broker.restart();
                await().atMost(Waiting.PATIENCE).until(() -> health(first).equals(Status.UP));
                definitions(first).put(rule(), null);

                try (var second = replica.apply("second")) {
                    await().atMost(Waiting.PATIENCE).until(() -> health(second).equals(Status.UP));
                    assertThat(definitions(second).get(Kind.RULE, "dry").revision())
                            .isEqualTo(definitions(first).get(Kind.RULE, "dry").revision());
                }
            }
        }
    }
}
