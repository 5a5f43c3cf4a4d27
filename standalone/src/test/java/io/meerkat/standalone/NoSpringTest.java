package io.meerkat.standalone;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.standalone.server.Server;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Only the commands that serve may load Spring, which takes seconds to start. */
@ExtendWith(SharedSite.Resolver.class)
class NoSpringTest {
    /** A fresh copy of the program, which notes each class of Spring that it loads. */
    private static final class Watched extends URLClassLoader {
        final List<String> ofSpring = new CopyOnWriteArrayList<>();

        Watched(URL[] classPath) {
            super(classPath, ClassLoader.getPlatformClassLoader());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.startsWith("org.springframework.")) {
                ofSpring.add(name);
            }
            return super.findClass(name);
        }

        void run(Object... args) throws ReflectiveOperationException {
            var err = new ByteArrayOutputStream();
            Object code = loadClass(Meerkat.class.getName())
                    .getMethod("run", OutputStream.class, OutputStream.class, String[].class)
                    .invoke(null, OutputStream.nullOutputStream(), err, Call.words(args));
            assertThat(code).as(err.toString(UTF_8)).isEqualTo(0);
            assertThat(ofSpring).as("classes of Spring after " + args[0]).isEmpty();
        }
    }

    @Test
    void noOtherCommandLoadsAClassOfSpring(SharedSite site, @TempDir Path dir) throws Exception {
        Path defs = site.file("yaml", """
                {kind: model, name: lean, type: lean, features: [v]}
                ---
                {kind: rule, name: lean, type: lean, when: v > 1}
                """);
        Path events = site.file(
                "json", "{\"type\": \"lean\", \"source\": \"s\", \"time\": \"2024-01-05T10:00:00Z\", \"v\": 2}");
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            classPath.add(Path.of(entry).toUri().toURL());
        }
        try (var meerkat = new Watched(classPath.toArray(URL[]::new))) {
            meerkat.run("try", "-f", defs, events);
            meerkat.run("backtest", "-f", defs, events, "--report", dir.resolve("report.html"));
            meerkat.run("learn", "-f", defs, events);
            meerkat.run("test", Call.ROOT.resolve("examples/vertical-farm"));
            for (Object[] call : new Object[][] {
                {"apply", "-f", defs},
                {"send", "--act", events},
                {"tail", "--rule", "lean", "--since", "2024-01-01T00:00:00Z", "--limit", 1},
                {"explain", "lean"},
                {"get", "definitions"},
                {"backup", dir.resolve("site.backup")},
                {"delete", "-f", defs}
            }) {
                meerkat.run(site.at(site.url(), "admin", call));
            }
            meerkat.run("completion", "bash");
            meerkat.run("--help");

            assertThat(meerkat.loadClass(Server.class.getName()).getDeclaredFields())
                    .isNotEmpty();
            assertThat(meerkat.ofSpring).as("what shows that the watch works").isNotEmpty();
        }
    }
}
