package io.meerkat.system.deployment;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** Shards and their overview, as processes with the definitions of {@code examples/shards}, which {@code apply} registers. */
public final class ShardedSite implements AutoCloseable {
    private static final Path EXAMPLE = Deployment.PROJECT.resolve("examples/shards");

    private final String name;
    private final Path definitions;
    private final List<Site> shards = new ArrayList<>();
    private final List<Site> started = new ArrayList<>();
    private final Site overview;

    /** It starts nothing yet. {@code edit} adapts the text of each of the example's files. */
    public ShardedSite(String name, UnaryOperator<String> edit) {
        this.name = name;
        definitions = Deployment.empty(Deployment.FOLDERS.resolve(name + "/definitions"));
        overview = oneProcess("overview");
        for (String file : List.of(
                "every-site/reports.yaml",
                "every-site/rules.yaml",
                "shard/definitions.yaml",
                "overview/definitions.yaml")) {
            try {
                write(
                        file,
                        edit.apply(Files.readString(EXAMPLE.resolve(file)))
                                .replace(
                                        "http://127.0.0.1:9000/page",
                                        overview.target().url("/page/")));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Adds or replaces a file of definitions, for the next {@code apply}. */
    public void write(String file, String text) {
        try {
            Files.createDirectories(definitions.resolve(file).getParent());
            Files.writeString(definitions.resolve(file), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String read(String file) {
        try {
            return Files.readString(definitions.resolve(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts the overview and so many shards. */
    public void start(int count) {
        IntStream.range(0, count).forEach(i -> shards.add(oneProcess("shard-" + i)));
        started.stream()
                .map(site ->
                        CompletableFuture.runAsync(site.deployment()::startAsShipped, work -> new Thread(work).start()))
                .toList()
                .forEach(CompletableFuture::join);
        apply("overview", List.of(overview)).require();
        join(shards);
    }

    /** A further site that {@link #start} starts, and that is no shard until it {@link #add joins}. */
    public Site spare() {
        return oneProcess("spare");
    }

    public void add(Site shard) {
        shards.add(shard);
        join(List.of(shard));
    }

    /** Applies {@code every-site} and another folder to some sites at once. */
    public Tool apply(String folder, List<Site> sites, String... options) {
        List<String> words = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                Release.THIS.jar().toString(),
                "apply",
                "-f",
                definitions.resolve("every-site").toString(),
                "-f",
                definitions.resolve(folder).toString()));
        for (Site site : sites) {
            words.add("--url");
            words.add(site.deployment().running().stream()
                    .map(each -> "http://127.0.0.1:" + each.port())
                    .collect(joining(",")));
        }
        words.addAll(List.of(options));
        return Tool.run(words.toArray(String[]::new));
    }

    public Site overview() {
        return overview;
    }

    public List<Site> shards() {
        return shards;
    }

    public static JsonNode statusOf(Site site, String input) {
        return Site.json(site.get("/inputs/" + input + "/status").expect(200).text());
    }

    private void join(List<Site> sites) {
        apply("shard", sites).require();
        awaitConnected(overview, "reports");
        for (Site site : sites) {
            awaitConnected(site, "reports");
            awaitConnected(site, "readings");
        }
    }

    private static void awaitConnected(Site site, String input) {
        site.deployment().await().untilAsserted(() -> {
            JsonNode status = statusOf(site, input);
            assertThat(status.required("state").asString()).as("%s", status).isEqualTo("connected");
        });
    }

    private Site oneProcess(String process) {
        var site = new Site(new OneProcess(name + "/" + process, "--meerkat.name=" + process));
        started.add(site);
        return site;
    }

    @Override
    public void close() {
        started.forEach(Site::close);
    }
}
