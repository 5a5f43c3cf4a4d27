package io.meerkat.engine.dispatch;

import io.meerkat.model.definition.Form;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.event.KeyFields;
import io.meerkat.model.expression.Expr;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What rules must have in common to share a partition. A rule has one to itself, as its owner, if it holds events
 * back, if its alarms can fill the limit on keys, or if its filter reads its own history.
 */
record Shape(
        Set<String> matched, Set<String> seen, KeyFields per, String filter, int maxKeys, long lateness, String owner) {
    static Shape of(RuleDefinition rule, boolean holdsEvents) {
        long lateness = holdsEvents ? rule.lateness().toMillis() : 0;
        Expr filter = rule.filter();
        boolean shares = lateness == 0 && rule.form() instanceof Form.Pattern && !readsHistory(filter);
        return new Shape(
                Set.copyOf(rule.form().types()),
                rule.types(),
                rule.per(),
                filter == null ? "" : filter.text(),
                rule.maxKeys(),
                lateness,
                shares ? "" : rule.name());
    }

    private static boolean readsHistory(@Nullable Expr filter) {
        return filter != null
                && filter.walk().anyMatch(part -> part instanceof Expr.Previous || part instanceof Expr.Latest);
    }
}
