package io.meerkat.engine.rule;

import io.meerkat.messages.routing.GroupKey;
import io.meerkat.messages.routing.Quiet;
import io.meerkat.messages.routing.RouteNews;
import io.meerkat.messages.routing.RoutedAlarm;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.RouteDefinition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.event.Fields;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Lowering;
import io.meerkat.model.value.Node;
import io.meerkat.model.value.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells the producers which routes cover an alarm or a match, and what becomes of it. The engine chooses, as it does a
 * rule's actions, so that the choice depends only on the log. It keeps no state beyond the routes' definitions.
 */
public final class RouteMatcher {
    // A producer holds tens of thousands of alarms, so it gets only so much of each.
    private static final int MOST_MESSAGE_CHARS = 700;
    private static final int MOST_NAME_CHARS = 200;
    private static final int MOST_VALUE_CHARS = 1_000;
    private static final int MOST_FIELDS = 64;

    private record Compiled(RouteDefinition route, @Nullable Predicate<Event> condition) {
        boolean covers(CompositeEvent alarm) {
            return route.takesRule(alarm.rule()) && (condition == null || condition.test(asEvent(alarm)));
        }
    }

    private final Map<String, Compiled> routes = new TreeMap<>();
    private final Consumer<RouteNews> news;

    RouteMatcher(Consumer<RouteNews> news) {
        this.news = news;
    }

    /** Returns a test for the rules whose active alarms the route must be told of again. */
    public Predicate<String> define(RouteDefinition route) {
        Expr condition = route.condition();
        Compiled before =
                routes.put(route.name(), new Compiled(route, condition == null ? null : Lowering.predicate(condition)));
        return rule -> before == null || !before.route().groupsLike(route, rule);
    }

    public void remove(String route) {
        routes.remove(route);
        news.accept(new RouteNews.RouteDeleted(route));
    }

    public boolean isEmpty() {
        return routes.isEmpty();
    }

    /** Tells of a raise or a match. */
    public void tellNew(CompositeEvent alarm, @Nullable Quiet quiet) {
        for (Compiled compiled : routes.values()) {
            if (compiled.covers(alarm)) {
                news.accept(covered(compiled.route(), alarm, quiet, false));
            }
        }
    }

    /** Tells a new or changed route of an alarm that is active already. */
    public void tellStanding(String route, CompositeEvent alarm, @Nullable Quiet quiet) {
        Compiled compiled = routes.get(route);
        news.accept(
                compiled != null && compiled.covers(alarm)
                        ? covered(compiled.route(), alarm, quiet, true)
                        : new RouteNews.Uncovered(route, subject(alarm.rule(), alarm.keyFields())));
    }

    /** Tells that an active alarm is now quiet, or with a null that it is not. */
    public void tellQuiet(Rule rule, Key key, String alarmId, @Nullable Quiet quiet) {
        if (!routes.isEmpty()) {
            String subject = subject(rule.name(), rule.definition().per().fieldsOf(key.id()));
            news.accept(new RouteNews.Quieted(subject, alarmId, quiet));
        }
    }

    /** Every clear is told, since a route may have covered the alarm before it was changed. */
    public void tellCleared(CompositeEvent clear, String alarmId, boolean isLastOfRule) {
        if (!routes.isEmpty()) {
            String message = message(clear) + (clear.reason() == null ? "" : " (" + clear.reason() + ")");
            news.accept(new RouteNews.Cleared(
                    subject(clear.rule(), clear.keyFields()),
                    alarmId,
                    message,
                    clear.time(),
                    isLastOfRule ? clear.rule() : null));
        }
    }

    private static RouteNews covered(
            RouteDefinition route, CompositeEvent event, @Nullable Quiet quiet, boolean standing) {
        List<String> values = new ArrayList<>();
        for (FieldPath path : route.groupBy()) {
            String value = Values.toText(event.lookUp(path));
            values.add(
                    value == null || value.isEmpty() ? GroupKey.UNKNOWN : ValueText.truncate(value, MOST_VALUE_CHARS));
        }
        Map<String, @Nullable Object> kept = new LinkedHashMap<>();
        fields(event).forEach((name, value) -> {
            if (kept.size() < MOST_FIELDS
                    && name.length() <= MOST_NAME_CHARS
                    && (value instanceof Double || String.valueOf(value).length() <= MOST_VALUE_CHARS)) {
                kept.put(name, value);
            }
        });
        boolean isMatch = event.state() == CompositeEvent.State.MATCHED;
        var alarm = new RoutedAlarm(
                isMatch ? event.id() : subject(event.rule(), event.keyFields()),
                event.id(),
                isMatch,
                event.rule(),
                ValueText.truncate(event.key(), MOST_NAME_CHARS),
                ValueText.truncate(event.source(), MOST_VALUE_CHARS),
                ValueText.truncate(event.severity(), MOST_NAME_CHARS),
                message(event),
                event.time(),
                Fields.of(kept));
        var group = new GroupKey(route.groupBy().stream().map(FieldPath::text).toList(), values);
        return new RouteNews.Covered(route.name(), group, alarm, quiet, standing);
    }

    /** What a route's {@code if} reads. Names mean what they do in an action's placeholders. */
    private static Event asEvent(CompositeEvent alarm) {
        Map<String, @Nullable Object> fields = fields(alarm);
        fields.put("rule", alarm.rule());
        fields.put("key", alarm.key());
        fields.put("state", Node.spelling(alarm.state()));
        fields.put("severity", alarm.severity());
        fields.put("message", alarm.message());
        fields.putAll(alarm.keyFields());
        return alarm.toEvent().withData(Fields.of(fields));
    }

    /** The fields that {@link CompositeEvent#lookUp} finds, in its order of precedence. */
    private static Map<String, @Nullable Object> fields(CompositeEvent event) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>(event.keyFields());
        fields.remove("source");
        event.data().toMap().forEach(fields::putIfAbsent);
        event.columns().forEach(fields::putIfAbsent);
        event.steps().values().stream()
                .reduce((earlier, later) -> later)
                .ifPresent(last -> last.get(last.size() - 1).data().toMap().forEach(fields::putIfAbsent));
        return fields;
    }

    private static String message(CompositeEvent event) {
        return ValueText.truncate(event.message(), MOST_MESSAGE_CHARS);
    }

    private static String subject(String rule, Map<String, String> keyFields) {
        Digest digest = new Digest().add(rule);
        keyFields.values().forEach(digest::add);
        return digest.toId();
    }
}
