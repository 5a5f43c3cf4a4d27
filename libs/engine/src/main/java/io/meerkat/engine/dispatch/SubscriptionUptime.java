package io.meerkat.engine.dispatch;

import org.jspecify.annotations.Nullable;

/**
 * Whether one input's subscription is connected, as the receivers' stamps show it. Times are in the listening time of
 * {@link InputHealth}.
 */
final class SubscriptionUptime {
    /** Represents Meerkat's own events, which have no input and so no outages. */
    static final SubscriptionUptime NONE = new SubscriptionUptime("");

    final String input;

    /** Why the input's events cannot arrive, or null if they can. */
    @Nullable
    String outageReason;

    boolean down;

    /** The total length of its outages, without the times in which no receiver was running. */
    long downtime;

    /** The receiver that last had the subscription connected, and when. */
    String receiver = "";

    long connectedAt;

    /** When a receiver's stamp last named the subscription. */
    long reportedAt;

    SubscriptionUptime(String input) {
        this.input = input;
    }

    void advance(long millis) {
        downtime += outageReason == null ? 0 : millis;
    }
}
