package io.meerkat.system.monitoring;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.meerkat.system.deployment.Deployment;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;

/** What all of a deployment's processes serve to Prometheus. */
record Scrape(List<Sample> samples, List<String> help) {
    static final Pattern LABEL = Pattern.compile("(\\w+)!?=\"([^\"]*)\"");

    record Sample(String name, Map<String, String> labels, double value) {
        static Sample of(String line) {
            return new Sample(
                    line.split("[{ ]", 2)[0],
                    labelsIn(line),
                    Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)));
        }
    }

    static Scrape of(Deployment deployment) {
        List<String> lines = deployment.running().stream()
                .flatMap(process ->
                        process.get("/actuator/prometheus").expect(200).text().lines())
                .toList();
        return new Scrape(
                lines.stream()
                        .filter(line -> !line.startsWith("#"))
                        .map(Sample::of)
                        .toList(),
                lines.stream().filter(line -> line.startsWith("# HELP ")).toList());
    }

    private static Map<String, String> labelsIn(String text) {
        return LABEL.matcher(text).results().collect(toMap(label -> label.group(1), label -> label.group(2)));
    }

    Set<String> names() {
        return samples.stream().map(Sample::name).collect(toSet());
    }

    Set<String> labelsOf(String name) {
        return samples.stream()
                .filter(sample -> sample.name.equals(name))
                .flatMap(sample -> sample.labels.keySet().stream())
                .collect(toSet());
    }

    /** Of the series that a selector such as {@code name{label="value"}} finds. */
    DoubleStream values(String selector) {
        String name = selector.split("\\{", 2)[0];
        Map<String, String> wanted = labelsIn(selector);
        return samples.stream()
                .filter(sample ->
                        sample.name.equals(name) && sample.labels.entrySet().containsAll(wanted.entrySet()))
                .mapToDouble(Sample::value);
    }

    /** A series that is absent is not taken for 0. */
    double sum(String selector) {
        return values(selector).reduce(Double::sum).orElseThrow(() -> new AssertionError("nobody serves " + selector));
    }
}
