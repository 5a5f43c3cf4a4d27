package io.meerkat.messages.routing;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import org.jspecify.annotations.Nullable;

/** What the engine tells the routes. Each piece says how things now stand, and a site without routes has none. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
@JsonSubTypes({
    @JsonSubTypes.Type(value = RouteNews.Covered.class, name = "covered"),
    @JsonSubTypes.Type(value = RouteNews.Uncovered.class, name = "uncovered"),
    @JsonSubTypes.Type(value = RouteNews.Quieted.class, name = "quieted"),
    @JsonSubTypes.Type(value = RouteNews.Cleared.class, name = "cleared"),
    @JsonSubTypes.Type(value = RouteNews.RouteDeleted.class, name = "deleted")
})
public sealed interface RouteNews {
    /** The alarm or route that it concerns. A decider that has diverged may have other news at the same position. */
    String about();

    /**
     * A route covers an alarm or a match.
     *
     * @param standing the alarm was active already, and it is the route that is new or changed
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Covered(
            String route,
            GroupKey group,
            RoutedAlarm alarm,
            @Nullable Quiet quiet,
            boolean standing) implements RouteNews {
        @Override
        public String about() {
            return alarm.id();
        }
    }

    /** A route that has changed does not cover this active alarm, whether or not it did before. */
    record Uncovered(String route, String subject) implements RouteNews {
        @Override
        public String about() {
            return subject;
        }
    }

    /** An active alarm is now quiet, or with a null is so no longer. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Quieted(String subject, String alarmId, @Nullable Quiet quiet) implements RouteNews {
        @Override
        public String about() {
            return alarmId;
        }
    }

    /**
     * An alarm has cleared, at a time on its key's clock.
     *
     * @param lastOf its rule, if that has no other active alarm
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Cleared(
            String subject,
            String alarmId,
            String message,
            long time,
            @Nullable String lastOf) implements RouteNews {
        @Override
        public String about() {
            return alarmId;
        }
    }

    /** The route's groups are to be forgotten. */
    record RouteDeleted(String route) implements RouteNews {
        @Override
        public String about() {
            return route;
        }
    }
}
