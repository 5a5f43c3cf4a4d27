package io.meerkat.model.template;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.BadInputException;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TemplateTest {
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", textBlock = """
            {source} is at {celsius} => <source> is at <celsius>
            {"a": {"shelf": "{shelf}"}} => {"a": {"shelf": "<shelf>"}}
            {{shelf}} and {Speed Value} => {shelf} and <Speed Value>
            {} { } } => {} { } }
            """)
    void onlyABraceBeforeANameOpensAPlaceholder(String text, String rendered) {
        assertThat(Template.parse(text).render(placeholder -> "<" + placeholder.name() + ">"))
                .isEqualTo(rendered);
    }

    @Test
    void aValueIsNeverReadAsATemplate() {
        assertThat(Template.parse("{a}").render(placeholder -> "{secret.X}")).isEqualTo("{secret.X}");
    }

    @Property(seed = "1", tries = 2000)
    void anyTextGivesATemplateOrPointsAtAnOpenBrace(
            @ForAll @Chars({'{', '}', 'a', ' ', '"'}) @StringLength(max = 12) String text) {
        try {
            Template template = Template.parse(text);
            assertThat(template.placeholders())
                    .allMatch(placeholder -> text.startsWith(placeholder.name(), placeholder.column() - 1));
        } catch (BadInputException e) {
            assertThat(text.substring(e.problem().column() - 1))
                    .startsWith("{a")
                    .doesNotContain("}");
        }
    }
}
