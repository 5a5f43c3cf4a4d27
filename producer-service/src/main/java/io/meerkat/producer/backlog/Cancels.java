package io.meerkat.producer.backlog;

import io.meerkat.messages.Signal;
import io.meerkat.messages.execution.Cause;
import io.meerkat.model.event.CompositeEvent;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The recent cancellations, which also hold for FINALs that they have overtaken. Not thread-safe. */
public final class Cancels {
    private static final int MOST = 10_000;

    private record Scope(String rule, @Nullable String key) {}

    private final Map<Scope, Signal.Cancel> latest = new LinkedHashMap<>();

    /** A clear is never cancelled, since its actions undo what the raise has done. */
    public static boolean covers(Signal.Cancel cancel, Cause cause) {
        return cause.state() != CompositeEvent.State.CLEARED
                && cancel.rule().equals(cause.rule())
                && (cancel.key() == null || cancel.key().equals(cause.key()))
                && isUpTo(cancel, cause.epoch(), cause.offset(), cause.at());
    }

    public Optional<Signal.Cancel> covering(Cause cause) {
        return latest.isEmpty()
                ? Optional.empty()
                : Stream.of(new Scope(cause.rule(), null), new Scope(cause.rule(), cause.key()))
                        .flatMap(scope -> Stream.ofNullable(latest.get(scope)))
                        .filter(cancel -> covers(cancel, cause))
                        .findFirst();
    }

    /** Returns false for a repeat, as from another decider. */
    boolean add(Signal.Cancel cancel) {
        var scope = new Scope(cancel.rule(), cancel.key());
        Signal.Cancel known = latest.get(scope);
        if (known != null && isUpTo(known, cancel.epoch(), cancel.offset(), cancel.at())) {
            return false;
        }
        latest.remove(scope);
        latest.put(scope, cancel);
        if (latest.size() > MOST) {
            latest.remove(latest.keySet().iterator().next());
        }
        return true;
    }

    Collection<Signal.Cancel> all() {
        return latest.values();
    }

    /** Offsets of two epochs say nothing about each other, so then the receiver's clock decides. */
    private static boolean isUpTo(Signal.Cancel cancel, long epoch, long offset, long at) {
        return epoch == cancel.epoch() ? offset <= cancel.offset() : at <= cancel.at();
    }
}
