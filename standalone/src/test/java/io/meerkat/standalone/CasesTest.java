package io.meerkat.standalone;

import static io.meerkat.standalone.Call.meerkat;
import static io.meerkat.standalone.Call.write;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CasesTest {
    private static final String RULE = "{kind: rule, name: warm, type: t, when: c > 8}";
    private static final String WARM = "events: [{type: t, source: a, time: '2026-01-05T10:00:00Z', c: 9}]\n";
    private static final String PASSING = "id: warm\n" + WARM + "composites: [{state: raised}]\n";
    private static final Call ONE_PASSED = new Call(0, "1 case: 1 passed, 0 failed\n", "");

    @TempDir
    Path dir;

    @Test
    void theCasesOfEveryExamplePass() {
        Call call = meerkat("test", Call.ROOT.resolve("examples"));

        assertThat(call.out()).as(call.err()).matches("\\d+ cases: \\d+ passed, 0 failed\n");
    }

    @Test
    void aFailingCaseShowsItsPlaceAndDifferences() {
        Path rule = write(dir, "rule.yaml", RULE);
        Path cases = write(
                dir,
                "a.yaml",
                PASSING + "---\nid: wrong\nabout: it clears\n" + WARM + "composites: [{state: cleared}]");

        Call call = meerkat("test", "-f", rule, cases);

        assertThat(call.code()).isEqualTo(1);
        assertThat(call.out())
                .startsWith("FAILED wrong (" + cases + ", line 5)\n  it clears\n  missing: {\"state\":\"cleared\"}")
                .contains("unexpected: ", "raised")
                .endsWith("2 cases: 1 passed, 1 failed\n");
    }

    @Test
    void aFolderIsSearchedForCasesWhichMayNameTheirDefinitions() {
        write(dir, "deep/er/rule.yaml", RULE);
        write(dir, "deep/er/cases.yaml", PASSING + "definitions: rule.yaml");
        write(dir, "notes.json", "not a case");
        write(dir, "more.jsonl", """
                {"id": "quiet", "definitions": ["deep/er/rule.yaml"], "events": [], "composites": []}""");

        assertThat(meerkat("test", dir).out()).isEqualTo("2 cases: 2 passed, 0 failed\n");
    }

    @Test
    void aCasesOwnDefinitionsWinOverTheSuppliedOnes() {
        Path other = write(dir, "rule.yaml", RULE.replace("8", "80"));

        assertThat(meerkat("test", "-f", other, write(dir, "a.yaml", PASSING + "definitions: [" + RULE + "]")))
                .isEqualTo(ONE_PASSED);
    }

    @Test
    void aGlobMayHoldBothTheRuleAndItsCases() {
        Path rule = write(dir, "rule.yaml", RULE);
        Path cases = write(dir, "cases.yaml", PASSING);

        assertThat(meerkat("test", "-f", cases, rule)).isEqualTo(ONE_PASSED);
        assertThat(meerkat("test", "-f", cases, rule, cases)).isEqualTo(ONE_PASSED);
        assertThat(meerkat("test", "-f", dir, dir)).isEqualTo(ONE_PASSED);
    }

    @Test
    void aMalformedCaseIsNamedByFileAndLine() {
        Path rule = write(dir, "rule.yaml", RULE);
        write(dir, "broken.yaml", "kind: rule\nname: x\ntype: t\nwhen: c >");
        String unlearned = "definitions: [{kind: rule, name: r, type: t, when: 'c > threshold(\"m\").c'}]";

        meerkat("test", "-f", rule, write(dir, "a.yaml", PASSING + "untill: x")).isRefused("a.yaml, line 4", "until");
        meerkat("test", write(dir, "b.yaml", PASSING)).isRefused("b.yaml, line 1, definitions", "-f");
        meerkat("test", write(dir, "c.yaml", PASSING + "definitions: broken.yaml"))
                .isRefused("c.yaml, line 4", "broken.yaml, line 4");
        meerkat("test", write(dir, "d.yaml", PASSING + unlearned)).isRefused("d.yaml, line 1", "no model 'm'");
        meerkat("test", rule).isRefused("rule.yaml, line 1", "a definition, not a case");
    }

    @Test
    void noCasesIsNoSuccess() {
        meerkat("test", dir).isRefused("there are no cases");
        meerkat("test", write(dir, "cases.yaml", "# none yet")).isRefused("cases.yaml", "there are no cases");
    }
}
