package io.meerkat.engine.dispatch;

import org.jspecify.annotations.Nullable;

/** One input's subscription, as the receivers' stamps show it. Its times are in {@link InputHealth}' listened time. */
final class SubscriptionUptime {
    /** Stands for Meerkat's own events, which are always heard. */
    static final SubscriptionUptime NONE = new SubscriptionUptime("");

    final String input;

    /** Why its keys' events cannot arrive, if they cannot. */
    @Nullable
    String outageReason;

    boolean down;

    /** For how long it has been unheard in all, leaving out the times at which the whole site was deaf. */
    long downtime;

    /** Who last had it connected, and when. */
    String receiver = "";

    long connectedAt;

    /** When a receiver last knew of its subscription. */
    long reportedAt;

    SubscriptionUptime(String input) {
        this.input = input;
    }

    void advance(long millis) {
        downtime += outageReason == null ? 0 : millis;
    }
}
