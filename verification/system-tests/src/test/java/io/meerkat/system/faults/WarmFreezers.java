package io.meerkat.system.faults;

import static io.meerkat.system.deployment.Site.each;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** Sixty simulated freezers in three buildings get warm together, and a route tells of them. */
final class WarmFreezers {
    private static final int FREEZERS = 60;
    private static final List<String> BUILDINGS = List.of("east", "north", "south");

    private final Trial trial;
    private final Site site;
    private final String name;
    private final Calls staff;
    private final Calls manager;

    WarmFreezers(Trial trial) {
        this.trial = trial;
        this.site = trial.site;
        this.name = trial.name + "-freezers";
        this.staff = new Calls(site.target(), "/" + name + "/staff");
        this.manager = new Calls(site.target(), "/" + name + "/manager");
        String rows = IntStream.range(0, FREEZERS)
                .mapToObj(i -> "{source: %s-%d, building: %s}".formatted(name, i, BUILDINGS.get(i % 3)))
                .collect(joining(", "));
        site.create("/tables/" + name, "rows: [" + rows + "]");
        site.create("/actions/" + name + "-staff", staff.yaml());
        site.create("/actions/" + name + "-manager", manager.yaml());
        site.create("/rules/" + name, "{type: %s, when: celsius > -15}".formatted(name));
        site.create("/routes/" + name, route("1h"));
    }

    /** Returns once each building has had its one message, every producer knows that, and the east has been answered. */
    void losePower() {
        report(-5);
        for (Instance producer : trial.deployment.all(Service.PRODUCER)) {
            trial.await()
                    .untilAsserted(() -> assertThat(each("status", producer.list("/executions?rule=route/" + name)))
                            .containsExactly("succeeded", "succeeded", "succeeded"));
        }
        assertThat(titles(staff))
                .containsExactlyInAnyOrder("20 alarms for east", "20 alarms for north", "20 alarms for south");
        for (JsonNode id : groups().get(0).required("alarmIds")) {
            site.request("POST", "/alarms/" + id.asString() + "/ack", "").expect(200);
        }
        trial.await()
                .untilAsserted(() -> assertThat(each("unanswered", groups())).containsExactly("0", "20", "20"));
    }

    /**
     * Shortens the escalation, which a slow machine could otherwise reach before the fault, and checks that it comes
     * from a producer that did not send the first messages.
     */
    void assertEscalatesAt(Instance successor) {
        assertThat(manager.all()).isEmpty();
        site.change("/routes/" + name, route("1s"));
        trial.await().until(() -> manager.count() >= 2);
        assertThat(manager.lastCaller()).isEqualTo(successor.name()).isNotEqualTo(staff.lastCaller());
        report(-20);
        trial.await().until(() -> staff.count() >= 6 && manager.count() >= 4 && groups().isEmpty());
    }

    void assertEachWasToldOnce() {
        assertThat(titles(staff))
                .hasSize(6)
                .contains("20 alarms for east cleared", "20 alarms for north cleared", "20 alarms for south cleared");
        assertThat(titles(manager))
                .containsExactlyInAnyOrder(
                        "20 alarms for north unanswered after 1s",
                        "20 alarms for south unanswered after 1s",
                        "20 alarms for north cleared",
                        "20 alarms for south cleared");
    }

    private String route(String after) {
        return "{rules: [%1$s], groupBy: [building], wait: 1s, steps: [%1$s-staff, {after: %2$s, action: %1$s-manager}]}"
                .formatted(name, after);
    }

    private void report(int celsius) {
        site.post(IntStream.range(0, FREEZERS)
                .mapToObj(i -> Site.event(name, name + "-" + i, Map.of("celsius", celsius)))
                .toList());
    }

    private List<JsonNode> groups() {
        return site.list("/alarm-groups?route=" + name);
    }

    private static List<String> titles(Calls calls) {
        return calls.all().stream()
                .map(call -> Site.json(call.body()).at("/data/title").asString())
                .toList();
    }
}
