package io.meerkat.messages;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.meerkat.messages.execution.Execution;
import io.meerkat.messages.routing.RouteNews;
import io.meerkat.messages.routing.Turn;
import io.meerkat.model.event.CompositeEvent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What deciders conclude and producers do, in BoboCEP's terms. */
public sealed interface Signal extends Message {
    /** CLONE starts a run or branches one, TRANSITION advances one, and HALT drops one. */
    enum Change {
        CLONE,
        TRANSITION,
        HALT
    }

    /**
     * A change to a run of a traced rule. It goes only to the clients that follow the rule, but a stream may hold some
     * that release 0.1.0 published.
     *
     * @param run the ids of the events that the run has bound, oldest first
     * @param step the step that bound the last of them
     * @param reason why it halted
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record RunChanged(
            Change change,
            String rule,
            String key,
            List<String> run,
            String step,
            long time,
            @Nullable String reason) implements Signal {}

    /**
     * A rule has fired, or else there is news for the routes. The two travel together, so that they keep one order.
     *
     * @param actions the names of those to run, already chosen by their conditions
     * @param causedAt when its event was received or its deadline passed, on the receiver's clock
     * @param notice if there is one, {@code composite} only carries it
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Final(
            Position position,
            @Nullable CompositeEvent composite,
            List<String> actions,
            long causedAt,
            @Nullable RouteNews news,
            @Nullable AlarmNotice notice) {
        public Final(Position position, CompositeEvent composite, List<String> actions, long causedAt) {
            this(position, composite, actions, causedAt, null, null);
        }

        public Final(Position position, RouteNews news, long causedAt) {
            this(position, null, List.of(), causedAt, news, null);
        }
    }

    /**
     * FINALs in order, as a decider sends them.
     *
     * @param engine the version of the engine and its time-zone data; deciders of one version reach the same FINALs
     */
    record Finals(@JsonProperty("waybill") BatchHeader header, String engine, List<Final> finals)
            implements Signal, Batch {
        @Override
        public int size() {
            return finals.size();
        }
    }

    /**
     * A rule, or one of its keys as displayed, was deleted, disabled or muted, so the actions that it asked for earlier
     * and that have not started are no longer wanted. Every decider sends it, and it may overtake the FINALs that it is for.
     *
     * @param epoch with {@code offset}, the log record that made the change
     * @param at when that was, on the receiver's clock
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Cancel(String rule, @Nullable String key, Reason reason, long epoch, long offset, long at)
            implements Signal {
        public enum Reason {
            DELETED,
            DISABLED,
            MUTED
        }
    }

    /** Someone asks for one run of an action, whose calls read the event. From the producer that took the request to all of them. */
    record ManualRun(String action, CompositeEvent event, String by) implements Signal {}

    /** From the producer that holds the lease to all of them. */
    record RouteTurn(Turn turn) implements Signal {}

    /** ACTION records, from a producer to all of them. Each is an execution's whole state. */
    record Actions(List<Execution> executions) implements Signal {}
}
