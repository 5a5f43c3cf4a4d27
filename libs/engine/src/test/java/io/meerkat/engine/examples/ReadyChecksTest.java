package io.meerkat.engine.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.meerkat.engine.backtest.Backtest;
import io.meerkat.engine.backtest.RuleCase;
import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.formats.document.Documents;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.value.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The rules in examples/checks. */
class ReadyChecksTest {
    private static final Path CHECKS = Page.ROOT.resolve("examples/checks");

    static List<Path> checks() throws IOException {
        try (Stream<Path> entries = Files.list(CHECKS)) {
            return entries.filter(Files::isDirectory).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("checks")
    void aCheckPassesCasesInWhichItFiresAndInWhichItStaysQuiet(Path check) throws IOException {
        List<RuleCase> cases = Documents.parse(Files.readAllBytes(check.resolve("cases.yaml"))).stream()
                .map(document -> withDefinitionsFrom(check, Node.root(document)))
                .toList();

        assertThat(cases)
                .anyMatch(each -> !each.expected().isEmpty())
                .anyMatch(each -> each.expected().isEmpty())
                .allSatisfy(each -> assertThat(each.differences()).as(each.id()).isEmpty());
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

    private static RuleCase withDefinitionsFrom(Path folder, Node document) {
        List<Definition> definitions = DefinitionFiles.read(
                List.of(folder.resolve(document.get("definitions").text())));
        Map<String, Object> resolved = new LinkedHashMap<>(document.object());
        resolved.put(
                "definitions", definitions.stream().map(Definition::document).toList());
        return RuleCase.read(resolved);
    }
}
