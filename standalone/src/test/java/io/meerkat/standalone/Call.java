package io.meerkat.standalone;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** A finished call of the command line. */
record Call(int code, String out, String err) {
    static final Path ROOT = Path.of(System.getProperty("meerkat.root"));

    static Call meerkat(Object... args) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        int code = Meerkat.run(out, err, words(args));
        return new Call(code, out.toString(UTF_8), err.toString(UTF_8));
    }

    static String[] words(Object... args) {
        return Arrays.stream(args).map(Object::toString).toArray(String[]::new);
    }

    static Path write(Path folder, String name, String content) {
        try {
            Files.createDirectories(folder.resolve(name).getParent());
            return Files.writeString(folder.resolve(name), content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<Node> json() {
        return out.lines().map(line -> Node.root(Json.parse(line))).toList();
    }

    /** Asserts the way in which all bad input is refused. */
    void isRefused(String... explanation) {
        assertThat(err).contains(explanation).doesNotContain("Exception");
        assertThat(out).isEmpty();
        assertThat(code).isEqualTo(2);
    }
}
