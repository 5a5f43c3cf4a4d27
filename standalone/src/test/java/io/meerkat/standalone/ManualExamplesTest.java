package io.meerkat.standalone;

import static io.meerkat.standalone.Call.meerkat;
import static io.meerkat.standalone.Call.write;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.connectors.testing.CallFixture;
import io.meerkat.connectors.testing.ServerProgram;
import io.meerkat.connectors.testing.mqtt.Mosquitto;
import io.meerkat.model.value.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the manual's walk-throughs as a reader would, and expects the output that they show. */
class ManualExamplesTest {
    private static final String ADDRESS = "http://127.0.0.1:8080";
    private static final Pattern CURL = Pattern.compile("curl (\\S+) -d '([^']+)'");
    private static final Pattern PUBLISH =
            Pattern.compile("mosquitto_pub -h 127.0.0.1 -p 1883 -q 1 -t (\\S+) -m '([^']+)'");

    @TempDir
    Path dir;

    /** A {@code yaml} block is a file, named in its first line. A {@code text} block is the output of the command before it. */
    @Test
    void gettingStartedLeadsToAnAlarmAndACall() throws Exception {
        List<Manual.Block> blocks = Manual.blocks("getting-started.md");
        assertThat(blocks.get(0).text()).isEqualTo("./meerkat up\n");

        try (var site = new Serving("up", "--port", 0, "--data-dir", dir.resolve("data"))) {
            String address = site.address().toString();
            String command = "";
            String output = site.out();
            for (Manual.Block block : blocks.subList(1, blocks.size())) {
                String text = block.text().replace(ADDRESS, address).strip();
                switch (block.language()) {
                    case "yaml" -> write(dir, text.substring("# ".length(), text.indexOf('\n')), text);
                    case "sh" -> {
                        command = text;
                        output = run(command, address);
                    }
                    case "text" -> expect(text, output, command, address);
                    default -> throw new AssertionError("a block marked '" + block.language() + "' is not understood");
                }
            }
        }
        assertThat(dir.resolve("report.html")).isNotEmptyFile();
    }

    /** A {@code phone} block is the title and text of the next message that ntfy has. */
    @Test
    void theTutorialLeadsFromAThermometerToAPhone() throws Exception {
        List<Manual.Block> blocks = Manual.blocks("phone.md");
        assertThat(blocks.get(0).text())
                .startsWith("export MEERKAT_SECRET_NTFY_TOPIC=")
                .endsWith("\n./meerkat up\n");
        try (var mosquitto = new Mosquitto(dir.resolve("mosquitto")).start();
                var ntfy = ServerProgram.ntfy(dir);
                var site = new Serving("up", "--port", 0, "--data-dir", dir.resolve("data"))) {
            String address = site.address().toString();
            String command = "";
            String output = "";
            List<String> onThePhone = new ArrayList<>();
            for (Manual.Block block : blocks.subList(1, blocks.size())) {
                String text = block.text()
                        .replace(ADDRESS, address)
                        .replace("tcp://127.0.0.1:1883", mosquitto.url())
                        .replace("https://ntfy.sh/{secret.NTFY_TOPIC}", ntfy.url() + "/NTFY_TOPIC")
                        .strip();
                assertThat(text).doesNotContainPattern("://(?!127\\.0\\.0\\.1:)");
                switch (block.language()) {
                    case "yaml" -> write(dir, text.substring("# ".length(), text.indexOf('\n')), text);
                    case "sh" -> {
                        command = text;
                        output = runBeside(mosquitto, site, command);
                    }
                    case "text" -> expect(text, output, command, address);
                    case "phone" -> {
                        onThePhone.add(text);
                        CallFixture.until(() -> MessagesPageTest.shown(ntfy).size() >= onThePhone.size());
                        assertThat(MessagesPageTest.shown(ntfy))
                                .map(message -> message.get("title").text() + "\n"
                                        + message.get("message").text())
                                .isEqualTo(onThePhone);
                    }
                    default -> throw new AssertionError("a block marked '" + block.language() + "' is not understood");
                }
            }
            assertThat(onThePhone).hasSize(2);
        }
    }

    @Test
    void theFirstInputGivesTheEventThatIsShown() {
        List<Manual.Block> blocks = Manual.blocks("inputs.md");
        Path readings = write(dir, "readings.csv", blocks.get(0).text());
        Path input = write(dir, "input.yaml", blocks.get(1).text());

        Call call = meerkat("try", "-f", input, readings, "--json");

        assertThat(Json.parse(call.out())).isEqualTo(Json.parse(blocks.get(2).text()));
    }

    /** What {@code get} lists can trail an event by a moment, so only that command is repeated. */
    private void expect(String shown, String output, String command, String address) {
        String expected =
                Stream.of(oneSpace(shown).split("…", -1)).map(Pattern::quote).collect(joining("\\S+"));
        if (command.startsWith("./meerkat get ")) {
            await().atMost(Serving.PATIENCE)
                    .untilAsserted(
                            () -> assertThat(oneSpace(run(command, address))).matches(expected));
        } else {
            assertThat(oneSpace(output)).as(command).containsPattern(expected);
        }
    }

    private static String oneSpace(String table) {
        return table.strip().replaceAll(" +", " ");
    }

    private String run(String command, String address) throws IOException, InterruptedException {
        Matcher curl = CURL.matcher(command);
        if (curl.matches()) {
            return post(curl.group(1), curl.group(2));
        }
        assertThat(command).startsWith("./meerkat ");
        List<Object> words = new ArrayList<>(
                Stream.of(command.split(" ", -1)).skip(1).map(this::located).toList());
        if (!words.get(0).equals("backtest")) {
            words.addAll(List.of("--url", address));
        }
        Call call = meerkat(words.toArray());
        assertThat(call.code()).as("%s: %s", command, call.err()).isZero();
        return call.out();
    }

    /** Like a reader, it publishes only once Meerkat has subscribed. */
    private String runBeside(Mosquitto mosquitto, Serving site, String command) throws Exception {
        Matcher publish = PUBLISH.matcher(command);
        if (publish.matches()) {
            CallFixture.until(
                    () -> site.get("/api/v1/inputs/thermometers/status").body().contains("\"connected\""));
            mosquitto.publish(publish.group(1), publish.group(2), false);
            return "";
        }
        return run(command, site.address().toString());
    }

    /** The reader's own files go into the temporary folder, and not into the clone. */
    private Object located(String word) {
        if (word.startsWith("examples/")) {
            return Call.ROOT.resolve(word);
        }
        return word.endsWith(".yaml") || word.endsWith(".html") ? dir.resolve(word) : word;
    }

    /** Sends what {@code curl -d} does, including its content type. */
    private static String post(String url, String body) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
                .header("Content-Type", "application/x-www-form-urlencoded")
                .timeout(Serving.PATIENCE)
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        HttpResponse<String> response = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(202);
        return response.body();
    }
}
