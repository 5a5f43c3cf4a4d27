package io.meerkat.engine.rule;

import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.expression.Frame;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a rule's expressions see. Each rule reuses one, so that an evaluation allocates nothing. */
public final class RuleFrame implements Frame {
    private final Consumer<FieldPath> unknowns;
    private @Nullable Event event;
    private long time;
    private boolean counting;

    @Nullable
    Binding bound;

    @Nullable
    History history;

    /** Whether the event has yet to enter the history. */
    boolean outside;

    public RuleFrame(Consumer<FieldPath> unknowns) {
        this.unknowns = unknowns;
    }

    /** Looks at an event that has just arrived, whose unknown fields are counted. */
    public RuleFrame arrived(Event current, long at, @Nullable KeyState state) {
        revisit(current, at, state);
        counting = true;
        return this;
    }

    /** Looks at an event that the filter has yet to let in. */
    RuleFrame approaching(Event current, @Nullable KeyState state) {
        arrived(current, current.time(), state);
        outside = true;
        return this;
    }

    /** Looks again at an event that has been counted before. */
    public RuleFrame revisit(@Nullable Event current, long at, @Nullable KeyState state) {
        event = current;
        time = at;
        history = state == null ? null : state.history;
        bound = null;
        counting = false;
        outside = false;
        return this;
    }

    /** Sets what the match has bound so far. */
    public RuleFrame after(@Nullable Binding binding) {
        bound = binding;
        return this;
    }

    @Override
    public @Nullable Event event() {
        return event;
    }

    @Override
    public long time() {
        return time;
    }

    @Override
    public void onUnknown(FieldPath field) {
        if (counting) {
            unknowns.accept(field);
        }
    }
}
