package io.meerkat.engine;

import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.engine.rule.ValueText;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.event.FieldPath;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Says in words what a rule has had to skip or drop. */
public final class Losses {
    private Losses() {}

    /** Returns a sentence for each kind of loss that the rule has had. */
    public static List<String> of(RuleDefinition rule, RuleCounts counts) {
        return of(rule, counts, what -> true);
    }

    static List<String> of(RuleDefinition rule, RuleCounts counts, Predicate<RuleCounts.Of> wanted) {
        String per = rule.per().paths().stream().map(FieldPath::text).collect(Collectors.joining(" or "));
        List<String> losses = new ArrayList<>();
        BiConsumer<RuleCounts.Of, Function<Long, String>> say = (what, words) -> {
            if (counts.get(what) > 0 && wanted.test(what)) {
                losses.add(words.apply(counts.get(what)));
            }
        };
        say.accept(
                RuleCounts.Of.WITHOUT_KEY, n -> "the rule skipped " + ValueText.count(n, "event") + " without " + per);
        say.accept(
                RuleCounts.Of.WRONG_CLOCK,
                n -> ValueText.count(n, "event") + " had a wrong device clock, and took the receiver's time");
        say.accept(
                RuleCounts.Of.SHED_RUNS,
                n -> "the rule shed " + ValueText.count(n, "run") + " at its maxRuns of " + rule.maxRuns());
        say.accept(
                RuleCounts.Of.SHED_KEYS,
                n -> "the rule shed or turned away " + ValueText.count(n, "key") + " at its maxKeys of "
                        + rule.maxKeys());
        say.accept(RuleCounts.Of.SHED_MATCHES, n -> "so many matches completed at once that the rule dropped " + n);
        say.accept(RuleCounts.Of.SHED_VALUES, n -> "full windows dropped " + ValueText.count(n, "value") + " early");
        say.accept(
                RuleCounts.Of.SHED_FOR_BUDGET,
                n -> "the site's budget made the rule shed state " + ValueText.count(n, "time"));
        say.accept(
                RuleCounts.Of.REFUSED_ALARMS,
                n -> "holds and alarms fill the rule's part of the site's budget, which put off "
                        + ValueText.count(n, "raise"));
        say.accept(
                RuleCounts.Of.POSTPONED,
                n -> "so many reminders were due at once that missed ones became one, " + ValueText.count(n, "time"));

        return losses;
    }
}
