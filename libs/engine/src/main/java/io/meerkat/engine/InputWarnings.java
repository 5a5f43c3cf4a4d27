package io.meerkat.engine;

import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.InputDefinition.Format;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.value.Values;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Finds what a rule waits for and an input will never give it. */
public final class InputWarnings {
    /** In these formats a string is written in quotes, and stays a string whatever it says. */
    private static final Set<Format> TYPED = EnumSet.of(Format.JSON, Format.JSONL, Format.SENML, Format.LINE_PROTOCOL);

    private InputWarnings() {}

    /** Compares a rule with the inputs among some definitions. */
    public static List<String> of(RuleDefinition rule, Collection<? extends Definition> definitions) {
        List<String> warnings = new ArrayList<>();
        for (Definition definition : definitions) {
            if (definition instanceof InputDefinition input) {
                String given = input.type().text();
                if (rule.types().contains(given) || !input.type().placeholders().isEmpty()) {
                    comparedValues(rule)
                            .filter(literal -> makesMissing(input, literal.value()))
                            .forEach(literal -> warnings.add("it compares with " + literal.text()
                                    + ", which the input '" + input.name() + "' makes a missing value"
                                    + (isListed(input, literal.value())
                                            ? ""
                                            : " in a table, XML, a form or a bare value")
                                    + "; test for that with !has(FIELD)"));
                } else {
                    rule.types().stream()
                            .filter(type -> isNearMiss(type, given))
                            .forEach(type -> warnings.add(
                                    "the input '" + input.name() + "' gives events " + nearMiss(given, type)));
                }
            }
        }
        return warnings.stream().distinct().toList();
    }

    static boolean isNearMiss(String type, String other) {
        return !type.equals(other) && withoutSpaces(type).equalsIgnoreCase(withoutSpaces(other));
    }

    static String nearMiss(String given, String type) {
        return "of type '" + given + "', which differs from '" + type
                + "' only in case or spaces, so the rule does not see them";
    }

    private static String withoutSpaces(String type) {
        return type.replaceAll("[\\s\\p{Z}]", "");
    }

    private static Stream<Expr.Literal> comparedValues(RuleDefinition rule) {
        return Stream.<Expr>concat(
                        rule.find(Expr.Compare.class)
                                .filter(compare -> !compare.comparison().isOrdering()),
                        rule.find(Expr.In.class))
                .filter(test -> test.fields().noneMatch(path -> path.isBuiltIn()))
                .flatMap(test -> test.operands().stream())
                .filter(Expr.Literal.class::isInstance)
                .map(Expr.Literal.class::cast);
    }

    private static boolean makesMissing(InputDefinition input, Object value) {
        return isListed(input, value)
                || (!TYPED.contains(input.format())
                        && value instanceof String word
                        && InputDefinition.MISSING_WORDS.contains(word.toLowerCase(Locale.ROOT)));
    }

    private static boolean isListed(InputDefinition input, Object value) {
        return input.missing().stream()
                .anyMatch(missing -> missing.equals(value) || Values.toNumber(missing) == Values.toNumber(value));
    }
}
