package io.meerkat.forwarder;

import static io.meerkat.connectors.testing.Composites.composite;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.Times;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Json;
import io.meerkat.service.testing.Response;
import io.meerkat.service.testing.RunningService;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(300)
class HistoryTest {
    private static final String STREAM = "/api/v1/composites/stream?";

    private static RunningForwarder forwarder;
    private static RunningService service;

    @BeforeAll
    static void start(@TempDir Path folder) {
        forwarder = RunningForwarder.start(folder, Map.of());
        service = forwarder.service();
    }

    @AfterAll
    static void stop() {
        forwarder.close();
    }

    @Test
    void eachCompositeEventIsKeptOnceAcrossARestart() {
        forwarder.publish("kept", "k2", "k1", "k2");
        forwarder.awaitStored("k1");

        service.restart();
        forwarder.publish("kept", "k1", "k3");
        forwarder.awaitStored("k3");

        assertThat(forwarder.ids("rule=kept")).containsExactly("k2", "k1", "k3");
    }

    @Test
    void filtersCombine() {
        long ten = Times.parse("2026-01-05T10:00:00Z");
        forwarder.publish(composite("f1", "filtered", "a", ten - 1, Map.of()));
        forwarder.publish(composite("f2", "filtered", "a", ten, Map.of()));
        forwarder.publish(composite("f3", "filtered", "A", ten, Map.of()));
        forwarder.awaitStored("f3");

        assertThat(forwarder.ids("rule=filtered&key=&since=")).containsExactly("f1", "f2", "f3");
        assertThat(forwarder.ids("rule=filtered&key=a")).containsExactly("f1", "f2");
        assertThat(forwarder.ids("rule=filtered&key=a&since=2026-01-05T10:00:00Z"))
                .containsExactly("f2");
        assertThat(forwarder.ids("rule=filtered&since=2026-01-05T11:00:00+01:00"))
                .containsExactly("f2", "f3");
    }

    @ParameterizedTest
    @CsvSource({"oldest, p1 p2 p3 p4", "newest, p4 p3 p2 p1"})
    void pagesFollowEachOther(String order, String expected) {
        forwarder.publish("paged", "p1", "p2", "p3", "p4");
        forwarder.awaitStored("p4");

        List<Object> ids = new ArrayList<>();
        for (Object cursor = ""; cursor != null; ) {
            Response page = service.get("/api/v1/composites?rule=paged&limit=3&order=" + order + "&cursor=" + cursor)
                    .expect(200);
            page.items().forEach(item -> ids.add(item.get("id")));
            cursor = page.json().get("next");
        }

        assertThat(ids).containsExactly((Object[]) expected.split(" "));
    }

    @Test
    void textOfAnyLengthOrAlphabetComesBackAsItWas() {
        String key = "冷蔵庫 🐾 '; -- %_, \0";
        CompositeEvent huge = composite(
                "t1",
                "тексты",
                "ж".repeat(1_200_000) + "\uD800",
                0,
                Json.MAPPER
                        .readerForMapOf(Object.class)
                        .<Map<String, Object>>readValue("{\"serial\": 12345678901234567890, \"celsius\": 21.50}"));
        forwarder.publish(huge);
        forwarder.publish(composite("t2", "тексты", key));
        forwarder.awaitStored("t2");

        assertThat(service.get("/api/v1/composites/t1").json()).isEqualTo(Json.parse(Json.write(huge.toDocument())));
        assertThat(forwarder.ids("key=" + URLEncoder.encode(key, UTF_8))).containsExactly("t2");
        assertThat(forwarder.ids("rule=" + URLEncoder.encode("тексты", UTF_8))).containsExactly("t1", "t2");
    }

    @Test
    void aStreamStartsNowAndKeepsToItsFilter() {
        forwarder.publish("live", "l1");
        forwarder.awaitStored("l1");

        try (Stream<String> lines = service.lines(STREAM + "rule=live")) {
            forwarder.publish("other", "o1");
            forwarder.publish("live", "l2");

            assertThat(lines.filter(line -> line.startsWith("id") || line.startsWith("data"))
                            .limit(2))
                    .containsExactly(
                            "id: l2",
                            "data: " + Json.write(composite("l2", "live", "7").toDocument()));
        }
    }

    @Test
    void aClientThatKeepsReconnectingMissesAndRepeatsNothing() {
        List<String> all = IntStream.range(0, 300).mapToObj(i -> "r" + i).toList();
        var publishing = CompletableFuture.runAsync(() -> all.forEach(id -> forwarder.publish("resumed", id, id)));

        List<String> seen = new ArrayList<>(ids(60, "rule=resumed&since=2020-01-01T00:00:00Z"));
        while (seen.size() < all.size()) {
            seen.addAll(ids(60, "rule=resumed&after=r0", "Last-Event-ID", seen.get(seen.size() - 1)));
        }

        publishing.join();
        assertThat(seen).isEqualTo(all);
        assertThat(ids(1, "rule=resumed&after=r0")).containsExactly("r1");
    }

    @Test
    void resumingFromAnEventThatIsGoneSaysSo() {
        forwarder.publish("gapped", "g1");

        try (Stream<String> lines = service.lines(STREAM + "rule=gapped", "Last-Event-ID", "gone")) {
            assertThat(lines.filter(line -> line.startsWith("event") || line.startsWith("id"))
                            .limit(2))
                    .containsExactly("event: gap", "id: g1");
        }
    }

    @Test
    void badInputIsRefusedWithItsPlaceAndCause() {
        assertThat(service.get("/api/v1/composites?since=yesterday").expect(400).detail())
                .contains("since", "not a time");
        assertThat(service.get(STREAM + "since=1", "Accept", "text/event-stream")
                        .expect(400)
                        .detail())
                .contains("since");
        assertThat(service.get("/api/v1/composites/none").expect(404).detail()).contains("'none'");
    }

    private static List<String> ids(int count, String query, String... headers) {
        try (Stream<String> lines = service.lines(STREAM + query, headers)) {
            return lines.filter(line -> line.startsWith("id: "))
                    .limit(count)
                    .map(line -> line.substring(4))
                    .toList();
        }
    }
}
