package io.meerkat.web.openapi;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import org.springframework.web.util.HtmlUtils;

/** Turns Javadoc, which springdoc hands over as HTML, into the Markdown that OpenAPI expects. */
final class JavadocText {
    private JavadocText() {}

    /** Joins wrapped lines, and writes a phrase such as that of a parameter as a sentence. */
    static String toMarkdown(@Nullable String javadoc) {
        String text = requireNonNullElse(javadoc, "")
                .strip()
                .replaceAll("\\s+", " ")
                .replaceAll(" ?<p>", "\n\n")
                .replaceAll("</?code>", "`")
                .replaceAll("</?b>", "**");
        return StringUtils.capitalize(HtmlUtils.htmlUnescape(text)) + (text.isEmpty() || text.endsWith(".") ? "" : ".");
    }
}
