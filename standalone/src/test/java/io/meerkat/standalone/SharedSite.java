package io.meerkat.standalone;

import static io.meerkat.standalone.Call.meerkat;
import static io.meerkat.standalone.Call.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.model.value.Node;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.springframework.util.FileSystemUtils;

/** One site with tokens for all tests of the client commands, which keep apart by the names that they use. */
final class SharedSite implements AutoCloseable {
    private final Path dir;
    private final Serving serving;
    private int files;

    /** Hands the site to a test's constructor. */
    static final class Resolver implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == SharedSite.class;
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .computeIfAbsent(SharedSite.class, unused -> new SharedSite(), SharedSite.class);
        }
    }

    private SharedSite() {
        try {
            dir = Files.createTempDirectory("meerkat-site-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        for (String role : List.of("admin", "ingest", "read")) {
            write(dir, "secrets/meerkat.security." + role + "-token", "simulated-" + role);
        }
        String secrets = "--spring.config.import=configtree:" + dir.resolve("secrets") + "/";
        serving = new Serving(
                "up", "--port", 0, "--data-dir", dir.resolve("data"), secrets, "--meerkat.limits.request-size=200KB");
        serving.token = "simulated-admin";
    }

    int post(String route, String body) throws IOException, InterruptedException {
        return serving.post(route, body);
    }

    String url() {
        return serving.address().toString();
    }

    Path token(String role) {
        return dir.resolve("secrets/meerkat.security." + role + "-token");
    }

    Path file(String extension, String content) {
        return write(dir, "file-" + ++files + "." + extension, content);
    }

    /** Runs a command as the admin. */
    Call run(Object... args) {
        return runAt(url(), "admin", args);
    }

    Call runAt(String url, String role, Object... args) {
        return meerkat(at(url, role, args));
    }

    Object[] at(String url, String role, Object... args) {
        return Stream.concat(Stream.of(args), Stream.of("--url", url, "--token-file", token(role)))
                .toArray();
    }

    Call apply(String definitions) {
        return succeeded(run("apply", "-f", file("yaml", definitions)));
    }

    void send(String events) {
        succeeded(run("send", "--act", file("jsonl", events)));
    }

    /** The whole list, once it has at least so many items. */
    List<Node> awaitList(int size, Object... getArgs) {
        Object[] args =
                Stream.concat(Stream.of("get", "--json"), Stream.of(getArgs)).toArray();
        return await().atMost(Serving.PATIENCE)
                .pollDelay(Duration.ZERO)
                .until(() -> succeeded(run(args)).json(), items -> items.size() >= size);
    }

    static Call succeeded(Call call) {
        assertThat(call.code()).as(call.err()).isZero();
        return call;
    }

    @Override
    public void close() throws Exception {
        serving.close();
        FileSystemUtils.deleteRecursively(dir);
    }
}
