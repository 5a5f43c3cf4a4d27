package io.meerkat.learning;

import io.meerkat.learning.KeyThresholds.Version;
import io.meerkat.messages.LogRecord.ModelCommand;
import io.meerkat.messages.LogRecord.ModelCommand.Target;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.ModelDefinition.Context;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out what a command would change in a model's thresholds, or refuses the command. It changes nothing itself. */
final class ThresholdChanges {
    private final Learner learner;
    private final ModelDefinition model;
    private final ThresholdTable table;

    /**
     * New thresholds for one key and context.
     *
     * @param time when a message says that the values were computed
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record ThresholdChange(
            String key,
            String context,
            double[] values,
            @Nullable Version restored,
            @Nullable Long time) {
        ThresholdChange(String key, String context, double[] values) {
            this(key, context, values, null, null);
        }
    }

    ThresholdChanges(Learner learner, ThresholdTable table) {
        this.learner = learner;
        this.model = learner.model();
        this.table = table;
    }

    /** Returns a command's changes. Where its targets overlap, the last one counts. */
    List<ThresholdChange> of(ModelCommand command) {
        Map<List<String>, ThresholdChange> changes = new LinkedHashMap<>();
        for (Target target : command.targets()) {
            changes(command.verb(), target)
                    .forEach(change -> changes.put(List.of(change.key(), change.context()), change));
        }
        return List.copyOf(changes.values());
    }

    private List<ThresholdChange> changes(ModelCommand.Verb verb, Target target) {
        List<String> contexts = contextsOf(target);
        if (verb == ModelCommand.Verb.ROLL_BACK) {
            if (target.context() == null) {
                contexts = contexts.stream()
                        .filter(context -> !isWildcard(context))
                        .toList();
            } else {
                contexts = List.of(target.context());
            }
            if (contexts.size() > 1) {
                throw new BadInputException("name the context to roll back: one of " + String.join(", ", contexts));
            }
            Version restored = toRestore(target, contexts.get(0));
            return List.of(new ThresholdChange(target.key(), contexts.get(0), restored.values(), restored, null));
        }
        if (verb == ModelCommand.Verb.UNPIN && table.contextsOf(target.key()).isEmpty()) {
            throw new BadInputException(describe(target) + " has never had thresholds, so nothing is pinned");
        }
        double[] values = verb == ModelCommand.Verb.UNPIN ? KeyThresholds.NONE : inOrder(target.values());
        if (verb != ModelCommand.Verb.PIN || values.length > 0) {
            return contexts.stream()
                    .map(context -> new ThresholdChange(target.key(), context, values, null, target.time()))
                    .toList();
        }
        List<ThresholdChange> pinned = contexts.stream()
                .map(context -> new ThresholdChange(target.key(), context, valuesToPin(target, context)))
                .filter(change -> change.values().length > 0)
                .toList();
        if (pinned.isEmpty()) {
            throw new BadInputException(describe(target) + " has no thresholds in force; give the thresholds to pin");
        }
        return pinned;
    }

    /**
     * Returns the thresholds in force, to be pinned. When the whole key is pinned, no context may go on learning, so
     * one without thresholds takes those of its period.
     */
    private double[] valuesToPin(Target target, String context) {
        String period = model.contexts().get(model.periodIndexOf(context)).name();
        return Stream.of(context, Context.cover(context), target.context() == null ? period : null)
                .map(source -> source == null ? null : table.find(target.key(), source))
                .map(entry -> entry == null ? KeyThresholds.NONE : entry.inForce())
                .filter(values -> values.length > 0)
                .findFirst()
                .orElse(KeyThresholds.NONE);
    }

    private static boolean isWildcard(String context) {
        return Context.ANY.equals(Context.valueIn(context));
    }

    /**
     * Returns the contexts that a target names. They are checked here, because the model may have changed between the
     * request and its place in the log.
     */
    private List<String> contextsOf(Target target) {
        String context = target.context();
        if (context != null && model.periodIndexOf(context) < 0) {
            throw new BadInputException("the model has no context '" + context + "'");
        }
        if (context != null && !isWildcard(context)) {
            return List.of(context);
        }
        Set<String> contexts = new TreeSet<>(model.contextOrder());
        for (Context period : model.contexts()) {
            contexts.add(period.name());
            if (model.contextBy() != null) {
                contexts.add(Context.name(period.name(), Context.ANY));
            }
        }
        contexts.addAll(learner.contextsOf(target.key()));
        contexts.addAll(table.contextsOf(target.key()));
        return contexts.stream()
                .filter(each -> context == null || context.equals(Context.cover(each)))
                .toList();
    }

    private Version toRestore(Target target, String context) {
        KeyThresholds entry = table.find(target.key(), context);
        if (entry == null || entry.current() == null) {
            throw new BadInputException(describe(target) + " has never had thresholds");
        }
        Integer number = target.version();
        if (number == null) {
            return entry.previous()
                    .orElseThrow(() -> new BadInputException(describe(target) + " has no earlier thresholds"));
        }
        List<Version> kept = entry.versions();
        int index = number - kept.get(0).number();
        if (index < 0 || index >= kept.size()) {
            throw new BadInputException(describe(target) + " has no version " + number + "; those kept are "
                    + kept.get(0).number() + " to " + kept.get(kept.size() - 1).number());
        }
        if (kept.get(index).values().length == 0) {
            throw new BadInputException("version " + number + " withdrew the thresholds, so it has none to return to");
        }
        return kept.get(index);
    }

    double[] inOrder(Map<String, Double> values) {
        List<String> features = model.featureNames();
        if (!values.isEmpty() && !values.keySet().equals(Set.copyOf(features))) {
            throw new BadInputException("the model needs thresholds for " + String.join(", ", features));
        }
        return values.isEmpty()
                ? KeyThresholds.NONE
                : features.stream().mapToDouble(values::get).toArray();
    }

    private String describe(Target target) {
        return "key '" + model.per().display(target.key()) + "'"
                + (target.context() == null ? "" : " in context '" + target.context() + "'");
    }
}
