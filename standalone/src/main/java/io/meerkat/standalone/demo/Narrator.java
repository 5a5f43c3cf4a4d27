package io.meerkat.standalone.demo;

import io.meerkat.model.Times;
import io.meerkat.model.value.Node;
import io.meerkat.standalone.cli.Numbers;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.remote.ApiRequest;
import io.meerkat.standalone.remote.SiteClient;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Polls the REST API, and prints each new composite event, action outcome and threshold change once. */
final class Narrator {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("EEE dd MMM HH:mm", Locale.ENGLISH);

    private final SiteClient site;
    private final Terminal terminal;

    /** The keys to report on, each with the zone that its times are shown in. */
    private final Map<String, ZoneId> keys = new LinkedHashMap<>();

    private final Set<String> models = new HashSet<>();
    private final Set<String> reported = new HashSet<>();
    private final Map<List<String>, Map<String, Double>> reportedThresholds = new HashMap<>();
    private long lines;

    Narrator(SiteClient site, Terminal terminal) {
        this.site = site;
        this.terminal = terminal;
    }

    static String clock(Instant time, ZoneId zone) {
        return TIME.format(time.atZone(zone));
    }

    void follow(String key, ZoneId zone) {
        keys.put(key, zone);
    }

    void followModel(String model) {
        models.add(model);
    }

    void say(String time, String topic, String text) {
        lines++;
        terminal.announce("%-16s  %-10s  %s".formatted(time, topic, text));
    }

    /** Prints what is new, and returns whether there was anything. */
    boolean reportNews() {
        long before = lines;
        models.forEach(this::tellThresholds);
        keys.forEach(this::tellComposites);
        return lines > before;
    }

    private void tellComposites(String key, ZoneId zone) {
        List<Node> composites = site.list(ApiRequest.get("/composites").with("key", key));
        List<Node> executions = composites.isEmpty()
                ? List.of()
                : site.list(ApiRequest.get("/executions").with("key", key));
        for (Node composite : composites) {
            String id = composite.get("id").text();
            if (reported.add(id)) {
                say(
                        clock(composite, zone),
                        "composite",
                        composite.get("rule").text() + ": "
                                + composite.get("message").text());
            }
            for (Node execution : executions) {
                if (execution.get("compositeId").text().equals(id)
                        && execution.get("finishedAt").isPresent()
                        && reported.add(execution.get("id").text())) {
                    say("", "action", outcome(execution));
                }
            }
        }
    }

    private static String outcome(Node execution) {
        List<Node> attempts = execution.get("attempts").items();
        Node detail = attempts.isEmpty() || execution.get("reason").isPresent()
                ? execution.get("reason")
                : attempts.get(attempts.size() - 1).get("detail");
        return execution.get("action").text() + " for " + execution.get("key").text() + " "
                + execution.get("status").text() + detail.orElse("", text -> ": " + text.text());
    }

    /** Reports a change only once the decider uses it, with the reason that its fit gives. */
    private void tellThresholds(String model) {
        Map<List<String>, Map<String, Double>> inDecider = new HashMap<>();
        for (Node entry : site.list(ApiRequest.get("/thresholds").with("model", model))) {
            inDecider.put(thresholdId(entry), entry.get("thresholds").entries(Node::number));
        }
        for (Node fit : site.list(ApiRequest.get("/models/" + model + "/thresholds"))) {
            ZoneId zone = keys.get(fit.get("key").text());
            Map<String, Double> used = inDecider.getOrDefault(thresholdId(fit), Map.of());
            Map<String, Double> before = reportedThresholds.getOrDefault(thresholdId(fit), Map.of());
            Map<String, Double> proposed = fit.get("thresholds").entries(Node::number);
            if (zone == null || used.equals(before) || !(used.isEmpty() || used.equals(proposed))) {
                continue;
            }
            reportedThresholds.put(thresholdId(fit), used);
            String place = fit.get("key").text() + ", " + fit.get("context").text();
            say(
                    clock(fit, zone),
                    "thresholds",
                    place + ": the decider now uses " + (used.isEmpty() ? "none" : Numbers.byName(proposed))
                            + (before.isEmpty() ? "" : " (before: " + Numbers.byName(before) + ")"));
            if (!before.isEmpty()) {
                say("", "", "because " + fit.get("reason").text());
            }
        }
    }

    private static List<String> thresholdId(Node node) {
        return List.of(
                node.get("model").text(),
                node.get("key").text(),
                node.get("context").text());
    }

    private static String clock(Node node, ZoneId zone) {
        return clock(Instant.ofEpochMilli(node.get("time").parse(Times::parse)), zone);
    }
}
