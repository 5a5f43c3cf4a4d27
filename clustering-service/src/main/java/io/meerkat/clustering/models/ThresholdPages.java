package io.meerkat.clustering.models;

import static java.util.Objects.requireNonNull;

import io.meerkat.clustering.learners.CurrentThresholds;
import io.meerkat.learning.Fit;
import io.meerkat.learning.ThresholdVersion;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.value.Node;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Fits and versions as the API shows them. */
final class ThresholdPages {
    private ThresholdPages() {}

    static Page<Map<String, @Nullable Object>> of(ModelDefinition model, List<CurrentThresholds> all, Paging paging) {
        return paging.slice(all, current -> place(model, current.key(), current.context()))
                .map(current -> show(model, current));
    }

    /** Text that sorts by key and then in the model's order of contexts. The separator sorts before any other character. */
    static String place(ModelDefinition model, String key, String context) {
        return key + '\0' + (1_000_001 + model.periodIndexOf(context)) + context + '\0';
    }

    private static Map<String, @Nullable Object> show(ModelDefinition model, CurrentThresholds current) {
        Fit fit = current.fit();
        ThresholdVersion version = current.version();
        Map<String, @Nullable Object> document = (fit != null ? fit : unfitted(model, current)).toDocument();
        document.put("inForce", current.inForce());
        if (version != null) {
            document.put("origin", Node.spelling(version.origin()));
            document.put("version", version.version());
        }
        if (current.inForce().isEmpty() && !model.fallback().isEmpty()) {
            document.put("fallback", model.fallback());
        }
        return document;
    }

    /** A threshold can be given before any reading has come, which is also how a misspelt key looks. */
    private static Fit unfitted(ModelDefinition model, CurrentThresholds current) {
        return new Fit(
                model.name(),
                current.key(),
                model.per().display(current.key()),
                current.context(),
                requireNonNull(current.version()).time(),
                Fit.Status.TOO_FEW,
                0,
                Map.of(),
                null,
                "thresholds were given",
                "nothing has been fitted yet",
                ModelDefinition.Context.ANY.equals(ModelDefinition.Context.valueIn(current.context()))
                        ? List.of()
                        : List.of("no reading of this key and context has been checked yet; is the key spelt right?"),
                Map.of(),
                false);
    }
}
