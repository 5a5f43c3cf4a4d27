package io.meerkat.receiver.appending;

import io.meerkat.host.Host;
import io.meerkat.messages.Stamp;
import java.util.List;
import java.util.Map;

/** Makes the stamps of one run of the receiver, from its wall clock and its elapsed time. Thread-safe. */
final class Stamper {
    /** Only inputs with a subscription: one that is posted to has no connection that could be up or down. */
    private record Inputs(List<String> connected, List<String> awaited) {}

    /** Senders retry after a few seconds, so they count as slowed for this long after a refusal. */
    private static final long SLOWED_MILLIS = 5_000;

    private final String life;
    private final Host host;
    private volatile Inputs inputs = new Inputs(List.of(), List.of());
    private volatile Map<String, String> rejecting = Map.of();
    private volatile long slowedUntil = Long.MIN_VALUE;

    Stamper(String life, Host host) {
        this.life = life;
        this.host = host;
    }

    String life() {
        return life;
    }

    void tellOfInputs(List<String> connected, List<String> awaited) {
        inputs = new Inputs(List.copyOf(connected), List.copyOf(awaited));
    }

    void tellOfRejecting(Map<String, String> reasons) {
        rejecting = reasons;
    }

    /** An overload has turned a sender away. */
    void tellOfSlowing() {
        slowedUntil = host.elapsed() + SLOWED_MILLIS;
    }

    Stamp stamp() {
        Inputs now = inputs;
        return new Stamp(
                life,
                host.wall(),
                host.elapsed(),
                now.connected(),
                now.awaited(),
                rejecting,
                host.elapsed() < slowedUntil ? BackPressure.REASON : null);
    }

    long now() {
        return host.elapsed();
    }
}
