package io.meerkat.model.template;

import io.meerkat.model.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Text such as {@code "{source} is at {celsius}"}. A brace opens a placeholder only if a name follows it, so JSON needs
 * no escaping; {@code {{name}}} gives a literal {@code {name}}. What a placeholder means, and how its value is escaped,
 * is up to the caller.
 */
public record Template(String text, List<Part> parts) {
    /** A piece of a template. */
    public sealed interface Part {}

    /** Text that stands as written. */
    public record Literal(String text) implements Part {}

    /** What stood between braces, and the column at which it starts. */
    public record Placeholder(String name, int column) implements Part {}

    public static Template parse(String text) {
        List<Part> parts = new ArrayList<>();
        StringBuilder literal = new StringBuilder();
        int at = 0;
        while (at < text.length()) {
            int escapeEnd = text.startsWith("{{", at) ? text.indexOf("}}", at) : -1;
            if (escapeEnd >= 0) {
                literal.append(text, at + 1, escapeEnd + 1);
                at = escapeEnd + 2;
            } else if (text.charAt(at) == '{' && at + 1 < text.length() && startsName(text.charAt(at + 1))) {
                int end = text.indexOf('}', at);
                if (end < 0) {
                    throw Problem.of("this { is never closed").atColumn(at + 1).toException();
                }
                flush(literal, parts);
                parts.add(new Placeholder(text.substring(at + 1, end).strip(), at + 2));
                at = end + 1;
            } else {
                literal.append(text.charAt(at++));
            }
        }
        flush(literal, parts);
        return new Template(text, List.copyOf(parts));
    }

    public List<Placeholder> placeholders() {
        return parts.stream()
                .filter(Placeholder.class::isInstance)
                .map(Placeholder.class::cast)
                .toList();
    }

    /** Values are put in as they are, and are never read as templates themselves. */
    public String render(Function<Placeholder, String> values) {
        StringBuilder result = new StringBuilder();
        for (Part part : parts) {
            result.append(
                    part instanceof Placeholder placeholder ? values.apply(placeholder) : ((Literal) part).text());
        }
        return result.toString();
    }

    private static boolean startsName(char c) {
        return Character.isLetterOrDigit(c) || c == '_' || c == '`' || c == '(' || c == '@' || c == '$';
    }

    private static void flush(StringBuilder literal, List<Part> parts) {
        if (!literal.isEmpty()) {
            parts.add(new Literal(literal.toString()));
            literal.setLength(0);
        }
    }
}
