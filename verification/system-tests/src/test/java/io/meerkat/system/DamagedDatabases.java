package io.meerkat.system;

import static io.meerkat.system.deployment.Site.each;
import static io.meerkat.system.deployment.Site.event;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.service.testing.H2Files;
import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

/** Databases are damaged while their processes are down, and rebuilt from the streams. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class DamagedDatabases {
    private static final String ALARMS = "/alarms?rule=meerkat.database-rebuilt";

    private final Site site;
    private final Deployment deployment;

    DamagedDatabases(Site site) {
        this.site = site;
        this.deployment = site.deployment();
    }

    @BeforeAll
    void start() {
        deployment.start(Deployment.OFTEN);
    }

    @Test
    @Order(1)
    void everyServiceStartsWithItsFirst8KbZeroedAndNothingIsLostOrRepeated() throws IOException {
        site.create("/inputs/leak", "{type: leak, source: '{pipe}'}");
        site.createCall("/actions/leak");
        site.createCall("/sinks/leak", "rules: [leak]");
        site.create("/rules/leak", "{pattern: [{name: it, type: leak}], actions: [leak]}");
        site.post(event("leak", "before", Map.of()));
        site.settle();
        List<List<JsonNode>> before = lists();
        List<Instance> instances = deployment.running();
        deployment.kill();
        for (Instance instance : instances) {
            H2Files.zeroHeader(instance.dataDir());
        }

        deployment.start(Deployment.OFTEN);

        assertThat(lists()).isEqualTo(before);
        site.post(event("leak", "after", Map.of()));
        site.settle();
        assertThat(site.calls("/actions/leak")).map(call -> call.field("key")).containsExactly("before", "after");
        assertThat(site.calls("/sinks/leak")).map(call -> call.field("key")).containsExactly("before", "after");
        assertThat(instances)
                .allSatisfy(instance -> assertThat(instance.dataDir().resolve("meerkat.mv.db.damaged-1"))
                        .exists());
        assertThat(each("message", site.await(1, () -> site.list(ALARMS))))
                .allSatisfy(message -> assertThat(message).contains("meerkat.mv.db.damaged-1", "rebuilt in full"));
    }

    @Test
    @Order(2)
    void aProcessThatMeetsDamageLaterExitsAndIsWholeAtItsNextStart() throws IOException {
        site.create("/rules/grain", "{pattern: [{name: it, type: grain}]}");
        // More than a start reads, and enough after the damaged one that it is not on the last page.
        for (int batch = 0; batch < 3; batch++) {
            site.post(IntStream.range(batch * 500, (batch + 1) * 500)
                    .mapToObj(number -> event("grain", "silo-" + number, Map.of()))
                    .toList());
        }
        List<JsonNode> history = site.await(1_500, () -> site.composites("grain"));
        site.settle();
        // Registering a sink flushes the forwarder's database.
        site.createCall("/sinks/grain", "rules: [grain]");
        Instance forwarder = deployment.first(Service.FORWARDER);
        Instance.kill(List.of(forwarder));
        H2Files.overwriteRow(forwarder.dataDir(), "\\{.format.:1,.kind.:.composite.[ -~]*?silo-1300");
        deployment.launchWithoutWaiting();

        // H2's own housekeeping can meet the page first, and so make the start fail.
        assertThat(forwarder.askUntilExit("/api/v1/composites?key=silo-1300")).isIn(74, 1);
        deployment.start(Deployment.OFTEN);

        assertThat(site.composites("grain")).isEqualTo(history);
    }

    private List<List<JsonNode>> lists() {
        return Stream.of("/inputs", "/rules", "/actions", "/sinks", "/models", "/composites?rule=leak")
                .map(site::list)
                .toList();
    }
}
