package io.meerkat.engine.context;

import io.meerkat.model.event.Event;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node of the shared match buffer: an event bound to a step, and the bindings before it. Runs that branch share the
 * nodes that they have in common, all nodes share the events, and the garbage collector does the reference counting.
 */
public abstract class Binding {
    private final Event event;
    private long time;
    private final long ordinal;
    private final byte step;

    protected Binding(Event event, long time, long ordinal, int step) {
        this.event = event;
        this.time = time;
        this.ordinal = ordinal;
        this.step = (byte) step;
    }

    public final Event event() {
        return event;
    }

    /** Returns the time at which the event was matched, on the key's clock. */
    public final long time() {
        return time;
    }

    public final void shift(long millis) {
        time += millis;
    }

    public final long ordinal() {
        return ordinal;
    }

    public final int step() {
        return step;
    }

    /** Returns how many events this step has bound, up to and including this one. */
    public abstract int count();

    public abstract @Nullable Binding previous();

    public abstract Binding first();

    /** Returns the thresholds that the step's condition read when the event was bound. */
    public abstract List<UsedThreshold> thresholds();

    /** Returns the last binding of a step in the chain that ends here, or null if the step has bound nothing. */
    public final @Nullable Binding lastOf(int wanted) {
        Binding binding = this;
        while (binding != null && binding.step > wanted) {
            binding = binding.previous();
        }
        return binding != null && binding.step == wanted ? binding : null;
    }

    /** Returns the chain of bindings that ends here, oldest first. */
    public final List<Binding> chain() {
        List<Binding> chain = new ArrayList<>();
        for (Binding binding = this; binding != null; binding = binding.previous()) {
            chain.add(binding);
        }
        Collections.reverse(chain);
        return chain;
    }
}
