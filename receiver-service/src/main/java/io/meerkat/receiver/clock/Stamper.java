package io.meerkat.receiver.clock;

import io.meerkat.model.message.Stamp;
import io.meerkat.support.host.Host;
import java.util.List;
import java.util.Map;

/** Reads the clocks for one life of the receiver. Thread-safe. */
final class Stamper {
    /** Only inputs with a subscription: one that is posted to has no connection that could be up or down. */
    private record Inputs(List<String> connected, List<String> awaited) {}

    private final String life;
    private final Host host;
    private volatile Inputs inputs = new Inputs(List.of(), List.of());
    private volatile Map<String, String> rejecting = Map.of();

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

    Stamp stamp() {
        Inputs now = inputs;
        return new Stamp(life, host.wall(), host.elapsed(), now.connected(), now.awaited(), rejecting);
    }

    long now() {
        return host.elapsed();
    }
}
