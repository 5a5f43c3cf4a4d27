package io.meerkat.standalone;

import static io.meerkat.standalone.Call.meerkat;
import static io.meerkat.standalone.Call.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UpTest {
    @TempDir
    Path dir;

    @Test
    void keepsItsStateAcrossStartsAndRegistersAllOrNothing() throws Exception {
        Path data = dir.resolve("data");
        Path rules = write(dir, "rules.yaml", """
                {kind: rule, name: echo, pattern: [{name: a, type: rule.twice}], actions: [ring]}
                ---
                {kind: rule, name: twice, pattern: [{name: a, type: knock, times: 2}]}
                """);
        String knock = "{\"type\": \"knock\", \"source\": \"door\"}";
        try (var first = new Serving("up", "--port", 0, "--data-dir", data, "-f", rules)) {
            assertThat(first.err()).contains("2 new or changed", "rule 'echo': there is no action 'ring'");
            assertThat(first.post("/events", knock)).isEqualTo(202);
            assertThat(first.get("/").body()).contains("<title>Meerkat</title>");

            Call rival = meerkat("up", "--port", 0, "--data-dir", data);
            assertThat(rival.code()).isEqualTo(1);
            assertThat(rival.err()).contains(data.toString()).doesNotContain("Exception");
        }

        Path cycle = write(dir, "cycle.yaml", """
                {kind: input, name: innocent, type: knock}
                ---
                {kind: rule, name: twice, pattern: [{name: a, type: rule.echo}]}
                """);
        meerkat("up", "--port", 0, "--data-dir", data, "-f", cycle).isRefused("rule 'twice'", "cycle");

        try (var second = new Serving("up", "--server.port=0", "--data-dir", data, "-f", rules)) {
            assertThat(second.err()).contains("0 new or changed, 2 as they were");
            assertThat(second.list("/inputs")).isEmpty();
            second.post("/events", knock);
            await().atMost(Serving.PATIENCE)
                    .untilAsserted(() -> assertThat(second.list("/composites"))
                            .extracting(composite -> composite.get("rule").text())
                            .containsExactly("twice", "echo", "meerkat.action-failed"));
        }

        // The first of these closes a cycle until the second has been changed.
        Path source = write(dir, "echo.yaml", "{kind: rule, name: echo, pattern: [{name: a, type: knock}]}");
        try (var third = new Serving("up", "--port", 0, "--data-dir", data, "-f", cycle, source)) {
            assertThat(third.err()).contains("3 new or changed", "its runs were halted");
        }
    }

    @Test
    void aPortInUseIsNamedBeforeAnythingIsStored() throws IOException {
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Call call = meerkat("up", "--port", taken.getLocalPort(), "--data-dir", dir.resolve("data"));

            assertThat(call.code()).isEqualTo(1);
            assertThat(call.err()).contains("cannot listen on port " + taken.getLocalPort(), "--port 0");
            assertThat(dir).isEmptyDirectory();
        }
    }

    @Test
    void mistakesAreRefusedBeforeAnythingStarts() {
        Path loop = write(dir, "loop.yaml", "{kind: rule, name: a, pattern: [{name: a, type: rule.a}]}");
        Path typo = write(dir, "typo.yaml", "kind: rule\nname: a\ntype: t\nwhen: x > 1\nseverty: info");

        meerkat("up", "-f", loop).isRefused("rule 'a'", "cycle");
        meerkat("up", "-f", typo).isRefused("typo.yaml, line 5", "severity");
        meerkat("up", "--port", 70_000).isRefused("--port", "65535");
        meerkat("up", "--port", 1, "--server.port=2").isRefused("server.port", "twice");
        meerkat("up", "--server.port", 2).isRefused("--server.port=VALUE");
        meerkat("up", "--prot", 1).isRefused("did you mean '--port'");
        meerkat("up", "--data-dir", typo).isRefused("--data-dir", "is a file");
        meerkat("up", "-f", "a\0.yaml").isRefused("cannot be a file's name");
        meerkat("up", "-f", loop, "a\0.yaml").isRefused("cannot be a file's name");
        meerkat("up", typo).isRefused("unexpected argument");
    }

    @Test
    void aBadPropertyIsNamed() {
        meerkat("up", "--port", 0, "--data-dir", dir, "--meerkat.limits.nesting=0")
                .isRefused("meerkat.limits.nesting must be from 1 to 256");
    }
}
