package io.meerkat.backtest.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.meerkat.backtest.Backtest;
import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.formats.document.Documents;
import io.meerkat.model.value.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The rules in examples/checks. The command line's tests run their cases. */
class ReadyChecksTest {
    private static final Path CHECKS = Page.ROOT.resolve("examples/checks");

    static List<Path> checks() throws IOException {
        try (Stream<Path> entries = Files.list(CHECKS)) {
            return entries.filter(Files::isDirectory).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("checks")
    void aCheckHasCasesInWhichItFiresAndInWhichItStaysQuiet(Path check) throws IOException {
        assertThat(Documents.parse(Files.readAllBytes(check.resolve("cases.yaml"))))
                .map(document -> Node.root(document).get("composites").items().isEmpty())
                .contains(true, false);
    }

    @ParameterizedTest
    @MethodSource("checks")
    void aCheckIsInTheIndex(Path check) {
        assertThat(CHECKS.resolve("README.md")).content().contains("(" + check.getFileName() + "/rule.yaml)");
    }

    @Test
    void allTheChecksCanBeDeployedTogether() throws IOException {
        List<Path> files =
                checks().stream().map(check -> check.resolve("rule.yaml")).toList();

        assertThatNoException().isThrownBy(() -> new Backtest(DefinitionFiles.read(files), composite -> {}, fit -> {}));
    }
}
