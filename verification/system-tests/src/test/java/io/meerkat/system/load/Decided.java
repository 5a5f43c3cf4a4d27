package io.meerkat.system.load;

import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.time.Duration;

/** Counts the events that a site's decider takes from now on, so that a benchmark times only finished work. */
final class Decided {
    private final Site site;
    private long expected;

    Decided(Site site) {
        this.site = site;
        this.expected = count();
    }

    /** Returns once it has taken so many more. */
    void await(long events) {
        expected += events;
        site.deployment().await().pollInterval(Duration.ofMillis(20)).until(this::count, count -> count >= expected);
    }

    private long count() {
        return (long) site.deployment().first(Service.DECIDER).counter("meerkat_decider_events_total");
    }
}
