package io.meerkat.clustering.learners;

import io.meerkat.messages.LogRecord.ModelCommand.Target;
import io.meerkat.messages.LogRecord.ModelCommand.Verb;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A command for a model, before it is given an id and a time for the log. */
public record Instruction(
        Verb verb, List<Target> targets, @Nullable String note) {
    public static final Instruction FIT = new Instruction(Verb.FIT, List.of(), null);

    /** Matches the keys that the instruction names, or every key if it names none. */
    Predicate<String> keys() {
        Set<String> named = targets.stream().map(Target::key).collect(Collectors.toSet());
        return key -> named.isEmpty() || named.contains(key);
    }
}
