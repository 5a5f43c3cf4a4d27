package io.meerkat.engine.dispatch;

import org.jspecify.annotations.Nullable;

/** One input's subscription, as the receivers' stamps show it. Its times are in {@link InputHealth}' listened time. */
final class SubscriptionUptime {
    /** Stands for Meerkat's own events, which are always heard. */
    static final SubscriptionUptime NONE = new SubscriptionUptime("");

    final String input;

    /** Why its keys' events cannot arrive, if they cannot. */
    @Nullable
    String whyUnheard;

    boolean down;

    /** For how long it has been unheard in all, leaving out the times at which the whole site was deaf. */
    long unheard;

    /** Who last had it connected, and when. */
    String holder = "";

    long heardAt;

    /** When a receiver last knew of its subscription. */
    long namedAt;

    SubscriptionUptime(String input) {
        this.input = input;
    }

    void pass(long millis) {
        unheard += whyUnheard == null ? 0 : millis;
    }
}
