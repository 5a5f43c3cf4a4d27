package io.meerkat.system.monitoring;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.meerkat.system.deployment.Site;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The dashboard, the alerts, and what the documentation says of them. */
public final class MonitoringFiles {
    private static final Path PROJECT = Path.of(System.getProperty("meerkat.root"));

    private MonitoringFiles() {}

    /** An alert's or a panel's expression, and the text in which its labels are shown. */
    public record Query(String title, String expression, String text) {
        private static final Pattern SELECTOR =
                Pattern.compile("(?<![$\\w\"])([a-z]+(?:_[a-z]+)+)\\b(?!\\()(\\{[^}]*})?");

        List<String> selectors() {
            return SELECTOR.matcher(expression)
                    .results()
                    .map(found -> found.group())
                    .toList();
        }

        Set<String> metrics() {
            return find(SELECTOR.pattern(), expression).collect(toSet());
        }

        Set<String> labels() {
            return Stream.concat(
                            find("\\b(?:by|on) \\(([^)]*)\\)", expression).flatMap(list -> Stream.of(list.split(", "))),
                            find("\\{\\{(?: \\$labels\\.)?(\\w+) ?}}", text))
                    .collect(toSet());
        }
    }

    /** A row of the tables of metrics. */
    record Metric(Set<String> labels, String replicas) {}

    public static List<Query> panels() {
        return Site.json(read("monitoring/dashboard.json"))
                .required("panels")
                .valueStream()
                .flatMap(panel -> panel.path("targets")
                        .valueStream()
                        .map(target -> query(panel.required("title"), target, target.required("legendFormat"))))
                .toList();
    }

    public static List<Query> alerts() {
        JsonNode file = JsonMapper.shared().valueToTree(new Yaml().load(read("monitoring/alerts.yaml")));
        return file.findParents("alert").stream()
                .map(alert -> query(alert.required("alert"), alert, alert.requiredAt("/annotations/summary")))
                .toList();
    }

    private static Query query(JsonNode title, JsonNode holder, JsonNode text) {
        return new Query(title.asString(), holder.required("expr").asString(), text.asString());
    }

    static Map<String, Metric> documentedMetrics() {
        return read("docs/monitoring.md")
                .lines()
                .filter(line -> line.startsWith("| `meerkat_"))
                .map(line -> line.split("\\|"))
                .collect(toMap(
                        cells -> cells[1].strip().replace("`", ""),
                        cells -> new Metric(find("`(\\w+)`", cells[2]).collect(toSet()), cells[3].strip())));
    }

    static Set<String> alertsNamedIn(String file) {
        return find("\\b(Meerkat[A-Z]\\w+)", read(file)).collect(toSet());
    }

    static Set<String> metricsNamedInAnyPage() {
        return Stream.of(PROJECT.resolve("docs").toFile().list((folder, name) -> name.endsWith(".md")))
                .flatMap(page -> find("\\b(meerkat_[a-z]+_[a-z_]+)", read("docs/" + page)))
                .collect(toSet());
    }

    static Stream<String> find(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().map(found -> found.group(1));
    }

    private static String read(String file) {
        try {
            return Files.readString(PROJECT.resolve(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
