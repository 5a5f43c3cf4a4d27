package io.meerkat.messages.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.model.Problem;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CatalogTest {
    private final Catalog catalog = new Catalog();

    @Test
    void versionsCountChangesAndStartAgainAfterADeletion() {
        catalog.apply(put("1", "r", "t"));
        assertThat(catalog.apply(put("2", "r", "t"))).isInstanceOf(Outcome.Unchanged.class);
        catalog.apply(put("3", "r", "u"));
        assertThat(summary("r")).isEqualTo("version 2, revision 3, incarnation 1");

        catalog.apply(DefinitionChange.delete("4", Kind.RULE, "r"));
        catalog.apply(put("5", "r", "u"));

        assertThat(summary("r")).isEqualTo("version 1, revision 5, incarnation 5");
    }

    @Test
    void ofTwoWritesThatSawTheSameRevisionOnlyTheFirstInTheLogWins() {
        catalog.apply(put("1", "r", "t"));

        catalog.apply(
                new DefinitionChange("2", Kind.RULE, "r", put("", "r", "u").document(), "1"));
        Outcome second = catalog.apply(
                new DefinitionChange("3", Kind.RULE, "r", put("", "r", "v").document(), "1"));

        assertThat(second).isInstanceOf(Outcome.Stale.class);
        assertThat(summary("r")).startsWith("version 2, revision 2");
    }

    @Test
    void aCycleIsRefusedByName() {
        catalog.apply(put("1", "a", "rule.c"));
        catalog.apply(put("2", "b", "rule.a"));

        Outcome outcome = catalog.apply(put("3", "c", "rule.b"));

        assertThat(outcome)
                .isEqualTo(new Outcome.Refused(Problem.of("rules would feed each other in a cycle: c <- b <- a <- c")));
        assertThat(catalog.find(Kind.RULE, "c")).isEmpty();
    }

    @Test
    void aChainIsBoundedFromWhicheverEndItGrows() {
        List<Outcome> outcomes = IntStream.range(0, 33)
                .mapToObj(i -> catalog.apply(put("" + i, "r" + i, "rule.r" + (i + 1))))
                .toList();

        assertThat(outcomes.subList(0, 32)).allMatch(Outcome.Created.class::isInstance);
        assertThat(outcomes.get(32)).isInstanceOf(Outcome.Refused.class);
    }

    private String summary(String name) {
        Registered entry = catalog.find(Kind.RULE, name).orElseThrow();
        return "version " + entry.version() + ", revision " + entry.revision() + ", incarnation " + entry.incarnation();
    }

    private static DefinitionChange put(String revision, String name, String type) {
        return DefinitionChange.put(
                revision, Definition.parse(Map.of("kind", "rule", "name", name, "type", type, "when", "v")));
    }
}
