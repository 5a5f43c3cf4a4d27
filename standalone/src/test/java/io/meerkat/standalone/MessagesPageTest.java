package io.meerkat.standalone;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.connectors.testing.CallFixture;
import io.meerkat.connectors.testing.ServerProgram;
import io.meerkat.connectors.testing.Target;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.web.util.HtmlUtils;

/** Registers the actions of the page on messages, with only their hosts and secrets replaced by local ones. */
@ExtendWith(SharedSite.Resolver.class)
class MessagesPageTest {
    private static final String MARKUP = "<!channel> @all </pre> *−9 °C* & \"🧊\" {source}";
    private static final String ESCAPED = "&lt;!channel&gt; @all &lt;/pre&gt; *−9 °C* &amp; \"🧊\" {source}";

    private final SharedSite site;

    MessagesPageTest(SharedSite site) {
        this.site = site;
    }

    @Test
    void eachActionCarriesOneAlarmAndAGroup(@TempDir Path dir) throws Exception {
        try (var ntfy = ServerProgram.ntfy(dir);
                var chats = new Target()) {
            String actions = Manual.blocks("messages.md").stream()
                    .map(Manual.Block::text)
                    .filter(yaml -> yaml.contains("\nhttp:"))
                    .collect(joining("---\n"))
                    .replace("https://ntfy.sh", ntfy.url())
                    .replaceAll("https://[\\w.]+", chats.url(""))
                    .replaceAll("\\{secret\\.(\\w+)}", "$1");
            site.apply(actions + """
                    ---
                    {kind: rule, name: told-alone, type: told-alone, when: has(note), message: "{note}", actions: [ntfy, telegram, slack]}
                    ---
                    {kind: rule, name: told-together, type: told-together, when: has(note), message: "{source}: {note}"}
                    """);
            site.send(reading("told-alone", "f1", MARKUP + "é&".repeat(5_000)));
            site.awaitList(3, "executions", "--rule", "told-alone");
            CallFixture.until(
                    () -> shown(ntfy).size() == 1 && chats.received("/").size() == 2);

            // A new route takes up the active alarms together, however slowly they were raised.
            site.send(IntStream.range(0, 60)
                    .mapToObj(n -> reading("told-together", "f" + n, MARKUP.repeat(3)))
                    .collect(joining()));
            site.awaitList(60, "alarms", "--rule", "told-together");
            site.apply("{kind: route, name: told, rules: [told-together], wait: 1s, steps: [ntfy, telegram, slack]}");
            CallFixture.until(
                    () -> shown(ntfy).size() == 2 && chats.received("/").size() == 4);

            List<Node> phone = shown(ntfy);
            assertThat(phone.get(0).get("title").text()).isEqualTo("told-alone raised");
            assertThat(phone.get(0).get("message").text()).startsWith(MARKUP).endsWith("…");
            assertThat(phone.get(1).get("message").text())
                    .startsWith("60 alarms:\n")
                    .contains(MARKUP)
                    .endsWith(" more");
            assertThat(chats.received("/botTELEGRAM_TOKEN/sendMessage"))
                    .hasSize(2)
                    .allSatisfy(request -> {
                        assertThat(request.field("parse_mode")).isEqualTo("HTML");
                        assertThat(request.field("text")).contains(ESCAPED).matches("<b>[^<>]+</b>\n<pre>[^<>]+</pre>");
                        assertThat(decoded(request.field("text"))).hasSizeLessThanOrEqualTo(4_096);
                    });
            assertThat(chats.received("/services/SLACK_HOOK")).hasSize(2).allSatisfy(request -> {
                assertThat(request.body()).contains("\"mrkdwn\":false");
                assertThat(request.field("text")).contains(ESCAPED).doesNotContain("<", ">");
                assertThat(decoded(request.field("text"))).hasSizeLessThanOrEqualTo(4_000);
            });
        }
    }

    @Test
    void aRouteTellsOfAnAlarmThatLacksAColumnButGuessesNoAddress() throws Exception {
        try (var pager = new Target()) {
            site.apply("""
                    {kind: action, name: lacking-text, http: {url: "PAGER/text?at={aisle}", body: {text: "{aisle}: {message}"}}}
                    ---
                    {kind: action, name: lacking-path, http: {url: "PAGER/path/{aisle}"}}
                    ---
                    {kind: action, name: lacking-mail, email: {url: "smtp://127.0.0.1:1", from: a@example.org, to: "{aisle}@example.org"}}
                    ---
                    {kind: rule, name: lacking, type: lacking, when: has(note), message: "{source}: {note}", actions: [lacking-text]}
                    ---
                    {kind: route, name: lacking, rules: [lacking], wait: 0s, steps: [lacking-text, lacking-path, lacking-mail]}
                    """.replace("PAGER", pager.url("")));

            site.send(reading("lacking", "stray", "warm"));

            CallFixture.until(() -> !pager.received("/text").isEmpty());
            assertThat(site.awaitList(2, "executions", "--route", "lacking", "--status", "failed"))
                    .extracting(run -> run.get("action").text())
                    .containsExactlyInAnyOrder("lacking-path", "lacking-mail");
            // A rule's own action may switch equipment, so it is never sent with a value missing.
            site.awaitList(1, "executions", "--rule", "lacking", "--status", "failed");
            assertThat(pager.received("/"))
                    .extracting(request -> request.field("text"))
                    .containsExactly("unknown: stray: warm");
        }
    }

    private static String reading(String type, String source, String note) {
        return Json.write(Map.of("type", type, "source", source, "note", note)) + "\n";
    }

    private static String decoded(String html) {
        assertThat(html).doesNotContainPattern("&(?!amp;|lt;|gt;)");
        return HtmlUtils.htmlUnescape(html.replaceAll("<[^>]+>", ""));
    }

    /** The messages that an app which subscribes to the topic gets, oldest first. */
    static List<Node> shown(ServerProgram ntfy) throws Exception {
        return ntfy.get("/NTFY_TOPIC/json?poll=1")
                .lines()
                .map(line -> Node.root(Json.parse(line)))
                .toList();
    }
}
