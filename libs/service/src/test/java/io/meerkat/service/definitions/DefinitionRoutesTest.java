package io.meerkat.service.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.host.testing.Waiting;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.AppliedChange;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.sample.barn.BarnService;
import io.meerkat.sample.field.FieldService;
import io.meerkat.service.testing.Response;
import io.meerkat.service.testing.RunningService;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DefinitionRoutesTest {
    private static final String RULES = "/api/v1/rules/";
    private static RunningService barn;

    @BeforeAll
    static void start(@TempDir Path folder) {
        barn = RunningService.start(folder, BarnService.class, FieldService.class);
    }

    @AfterAll
    static void stop() {
        barn.close();
    }

    private static String under(int level) {
        return "pattern: [{name: low, type: water, where: level < " + level + "}]";
    }

    @Test
    void aDefinitionIsCreatedChangedAndDeleted() {
        Response created = barn.put(RULES + "dry", under(5)).expect(201);
        assertThat(created.header("Location")).isEqualTo(RULES + "dry");
        assertThat(created.json())
                .containsEntry("kind", "rule")
                .containsEntry("name", "dry")
                .containsEntry("version", 1.0)
                .containsEntry("change", Map.of("detail", "Created", "state", "kept"));

        Response same = barn.put(RULES + "dry", under(5)).expect(200);
        assertThat(same.json()).containsEntry("version", 1.0);
        assertThat(same.header("ETag")).isEqualTo(created.header("ETag"));

        Response changed = barn.put(RULES + "dry", under(6)).expect(200);
        assertThat(changed.json()).containsEntry("version", 2.0);
        assertThat(barn.get(RULES + "dry").header("ETag"))
                .isEqualTo(changed.header("ETag"))
                .isNotEqualTo(created.header("ETag"));
        assertThat(barn.get(RULES + "dri").expect(404).detail())
                .isEqualTo("there is no rule 'dri'; did you mean 'dry'?");

        barn.delete(RULES + "dry").expect(204);
        barn.get(RULES + "dry").expect(404);
        barn.delete(RULES + "dry").expect(404);
    }

    @Test
    void whatWasAnsweredCanBePutBackUnchanged() {
        String written = barn.put(RULES + "round", under(5) + "\ndescription: caf\u00e9 & 50% + more\nmaxRuns: 10")
                .expect(201)
                .text();
        String fetched = barn.get(RULES + "round").text();

        assertThat(fetched).contains("caf\u00e9 & 50% + more", "\"maxRuns\":10,");
        assertThat(barn.put(RULES + "round", fetched).expect(200).json())
                .containsEntry("change", Map.of("detail", "Unchanged", "state", "kept"));
        assertThat(barn.put(RULES + "round", written).expect(200).json())
                .containsEntry("change", Map.of("detail", "Unchanged", "state", "kept"));
    }

    @Test
    void aPostRegistersTheDefinitionThatItNames() {
        String location = barn.post("/api/v1/rules", "name: r\u00edo\n" + under(5))
                .expect(201)
                .header("Location");

        assertThat(location).isEqualTo(RULES + "r%C3%ADo");
        assertThat(barn.get(location).json()).containsEntry("name", "r\u00edo");
        assertThat(barn.post("/api/v1/rules", under(5)).expect(400).json()).containsEntry("field", "name");
    }

    @Test
    void aBadDefinitionNamesItsPlaceAndChangesNothing() {
        int published = barn.messages(Topic.LOG, DefinitionChange.class).size();

        Response bad = barn.put(RULES + "bad", "pattern: [{name: low, type: water, where: level < }]")
                .expect(400);
        assertThat(bad.json()).containsEntry("field", "pattern[0].where").containsKey("column");
        assertThat(bad.detail()).startsWith("pattern[0].where, column ");
        assertThat(barn.put(RULES + "bad", "a: 1\nb: [\n").expect(400).json()).containsKey("line");
        assertThat(barn.put(RULES + "bad", "name: other\n" + under(5))
                        .expect(400)
                        .detail())
                .isEqualTo("name: the body says 'other', but the URL says 'bad'");
        assertThat(barn.put(RULES + "bad", "kind: sink\n" + under(5))
                        .expect(400)
                        .json())
                .containsEntry("field", "kind");
        assertThat(barn.put(RULES + "bad", under(5) + "\n---\n" + under(6))
                        .expect(400)
                        .detail())
                .contains("2 documents");
        assertThat(barn.put(RULES + "bad", "").expect(400).detail()).contains("empty");
        assertThat(barn.put(RULES + "bad", "[1]").expect(400).detail()).contains("expected an object");
        assertThat(barn.put(RULES + "taken", under(5)).expect(400).detail()).contains("the barn keeps");

        assertThat(barn.messages(Topic.LOG, DefinitionChange.class)).hasSize(published);
    }

    @Test
    void theLogCanRefuseADefinitionThatIsValidByItself() {
        barn.put(RULES + "hen", "pattern: [{name: a, type: rule.egg}]").expect(201);

        assertThat(barn.put(RULES + "egg", "pattern: [{name: a, type: rule.hen}]")
                        .expect(400)
                        .detail())
                .contains("cycle");
        barn.get(RULES + "egg").expect(404);
    }

    @Test
    void ifMatchGuardsAgainstALostUpdate() {
        barn.put(RULES + "guarded", under(1), "If-Match", "*").expect(412);
        String first = barn.put(RULES + "guarded", under(1)).header("ETag");
        String second = barn.put(RULES + "guarded", under(2), "If-Match", first)
                .expect(200)
                .header("ETag");

        barn.put(RULES + "guarded", under(3), "If-Match", first).expect(412);
        barn.delete(RULES + "guarded", "If-Match", first).expect(412);
        barn.get(RULES + "guarded", "If-None-Match", second).expect(304);
        barn.delete(RULES + "guarded", "If-Match", first + ", W/" + second).expect(204);
    }

    @Test
    void ofWritersWithTheSameETagExactlyOneWins() throws Exception {
        String tag = barn.put(RULES + "raced", under(0)).header("ETag");
        List<Callable<Integer>> writers = IntStream.rangeClosed(1, 8)
                .<Callable<Integer>>mapToObj(i -> () ->
                        barn.put(RULES + "raced", under(i), "If-Match", tag).status())
                .toList();

        ExecutorService pool = Executors.newFixedThreadPool(writers.size());
        List<Integer> statuses = new ArrayList<>();
        for (Future<Integer> status : pool.invokeAll(writers)) {
            statuses.add(status.get());
        }
        pool.shutdown();

        assertThat(statuses).containsOnly(200, 412).containsOnlyOnce(200);
    }

    @Test
    void aListComesInPages() {
        IntStream.range(0, 5)
                .forEach(i -> barn.put(RULES + "paged-" + i, under(i)).expect(201));

        List<Object> names = new ArrayList<>();
        for (Object cursor = ""; cursor != null; ) {
            Response page = barn.get("/api/v1/rules?limit=2&cursor=" + cursor).expect(200);
            assertThat(page.items()).hasSizeBetween(1, 2);
            assertThat(page.json()).containsKey("next");
            page.items().forEach(item -> names.add(item.get("name")));
            cursor = page.json().get("next");
        }

        assertThat(names)
                .doesNotHaveDuplicates()
                .containsSequence("paged-0", "paged-1", "paged-2", "paged-3", "paged-4");
        assertThat(barn.get("/api/v1/rules?limit=1001").expect(400).json()).containsEntry("field", "limit");
        assertThat(barn.get("/api/v1/rules?cursor=paged-1").expect(400).json()).containsEntry("field", "cursor");
    }

    @Test
    void theLastFiftyVersionsAreKept() {
        IntStream.rangeClosed(1, 53).forEach(i -> barn.put(RULES + "edited", under(i)));

        List<Map<String, Object>> versions = barn.get(RULES + "edited/versions").items();
        assertThat(versions).hasSize(50);
        assertThat(versions.get(0)).containsEntry("version", 53.0);
        Object next = barn.get(RULES + "edited/versions?limit=49").json().get("next");
        assertThat(barn.get(RULES + "edited/versions?cursor=" + next).items()).containsExactly(versions.get(49));
        assertThat(barn.get(RULES + "edited/versions/4").expect(200).text()).contains("level < 4\"");
        barn.get(RULES + "edited/versions/3").expect(404);
        barn.get(RULES + "edited/versions/54").expect(404);

        barn.delete(RULES + "edited").expect(204);
        barn.put(RULES + "edited", under(1)).expect(201);
        assertThat(barn.get(RULES + "edited/versions").items()).hasSize(1);
    }

    @Test
    void aListenerHearsOfItsKindsChangesEvenIfItFails() {
        Definitions field = barn.bean("definitions", Definitions.class);
        List<Class<?>> heard = new CopyOnWriteArrayList<>();
        field.onChange(Kind.SINK, applied -> {
            heard.add(applied.outcome().getClass());
            throw new IllegalStateException("a faulty listener");
        });
        Definition sink = Definition.parse(
                Map.of("kind", "sink", "name", "archive", "http", Map.of("url", "http://127.0.0.1:9/")));
        Definitions writer = barn.bean("definitions", Definitions.class);

        writer.put(sink, null);
        writer.put(sink, null);
        barn.put(RULES + "not-a-sink", under(1));
        AppliedChange last = writer.delete(Kind.SINK, "archive", null);

        assertThat(field.follower().awaitPosition(last.epoch(), last.offset(), Waiting.PATIENCE))
                .isTrue();
        assertThat(heard).containsExactly(Outcome.Created.class, Outcome.Deleted.class);
    }

    @Test
    void withoutTheBrokerWritesAreRefusedAndReadsGoOn() {
        barn.put(RULES + "steady", under(1)).expect(201);
        barn.brokerAway(true);
        try {
            assertThat(barn.put(RULES + "steady", under(2)).expect(503).header("Retry-After"))
                    .isNotNull();
            assertThat(barn.get(RULES + "steady").json()).containsEntry("version", 1.0);
            assertThat(barn.get("/actuator/health/readiness").expect(503).text())
                    .contains("The broker is away");
            barn.get("/actuator/health/liveness").expect(200);
        } finally {
            barn.brokerAway(false);
        }
    }
}
