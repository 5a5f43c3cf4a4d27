package io.meerkat.model.definition;

import io.meerkat.model.DefinitionLimits;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Scope;
import io.meerkat.model.value.Node;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Who is told of which alarms, in what groups, and who is told next if nobody answers.
 *
 * @param rules whose alarms and matches it covers; all if empty
 * @param condition the document's {@code if}
 * @param gatherFor the document's {@code wait}
 * @param interval the least time between two batches of one group
 */
public record RouteDefinition(
        String name,
        Map<String, @Nullable Object> document,
        List<String> rules,
        @Nullable Expr condition,
        List<FieldPath> groupBy,
        Duration gatherFor,
        Duration interval,
        List<RouteStep> steps)
        implements Definition {
    /** With the route's name, this stands for the rule in the executions of its messages. No rule's name has a slash. */
    public static final String AS_RULE_PREFIX = "route/";

    private static final int MAX_STEPS = 32;
    private static final int MAX_GROUP_FIELDS = 8;
    private static final Duration DEFAULT_WAIT = Duration.ofSeconds(10);
    private static final Duration LONGEST_WAIT = Duration.ofDays(1);
    private static final Duration LONGEST_AFTER = Duration.ofDays(30);

    /** Someone to tell, by an action. */
    public record RouteStep(
            String action,
            Duration after,
            @Nullable Schedule during,
            @Nullable Schedule outside) {
        public boolean isOnDuty(long time) {
            return (during == null || during.isOpen(time)) && (outside == null || !outside.isOpen(time));
        }

        /** When {@link #isOnDuty} may next change, or Long.MAX_VALUE for never. */
        public long nextCheck(long time) {
            return Math.min(
                    during == null ? Long.MAX_VALUE : during.nextCheck(time),
                    outside == null ? Long.MAX_VALUE : outside.nextCheck(time));
        }
    }

    @Override
    public Kind kind() {
        return Kind.ROUTE;
    }

    public boolean takesRule(String rule) {
        return rules.isEmpty() || rules.contains(rule);
    }

    /** Whether the other covers the same alarms of a rule, and puts them in the same groups. */
    public boolean groupsLike(RouteDefinition other, String rule) {
        return takesRule(rule) == other.takesRule(rule)
                && Objects.equals(condition, other.condition)
                && groupBy.equals(other.groupBy);
    }

    /** The names of its steps' actions, each once. */
    public List<String> actions() {
        return steps.stream().map(RouteStep::action).distinct().toList();
    }

    static RouteDefinition read(String name, Node root, DefinitionLimits limits, SiteCalendar site) {
        CommonProperties.allow(root, "rules", "if", "groupBy", "wait", "interval", "steps");
        Node steps = root.get("steps");
        if (steps.items().isEmpty() || steps.items().size() > MAX_STEPS) {
            throw steps.error("expected from 1 to " + MAX_STEPS + " steps, such as {action: page}, found "
                    + steps.items().size());
        }
        if (root.get("groupBy").items().size() > MAX_GROUP_FIELDS) {
            throw root.get("groupBy").error("a route may group by " + MAX_GROUP_FIELDS + " fields");
        }
        Scope scope = Scope.eventOnly("a route", limits, site.zone());
        Duration wait = delay(root.get("wait"), DEFAULT_WAIT, LONGEST_WAIT);
        return new RouteDefinition(
                name,
                root.object(),
                root.get("rules").items(CommonProperties::name),
                root.get("if").ifPresent(node -> CommonProperties.condition(node, scope)),
                CommonProperties.fields(root.get("groupBy")),
                wait,
                delay(root.get("interval"), wait, LONGEST_WAIT),
                steps.items(item -> step(item, site)));
    }

    private static RouteStep step(Node item, SiteCalendar site) {
        if (!item.isObject()) {
            return new RouteStep(CommonProperties.name(item), Duration.ZERO, null, null);
        }
        item.allowing("action", "after", "during", "outside");
        return new RouteStep(
                CommonProperties.name(item.get("action")),
                delay(item.get("after"), Duration.ZERO, LONGEST_AFTER),
                item.get("during").ifPresent(node -> Schedule.read(node, site)),
                item.get("outside").ifPresent(node -> Schedule.read(node, site)));
    }

    private static Duration delay(Node node, Duration fallback, Duration longest) {
        return node.orElse(fallback, given -> given.duration().isZero() ? Duration.ZERO : given.durationUpTo(longest));
    }
}
