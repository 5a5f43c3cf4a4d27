package io.meerkat.producer.store;

import io.meerkat.support.messaging.Followers;
import io.meerkat.support.metrics.Gauges;
import io.meerkat.support.metrics.Sampler;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.stereotype.Component;

@Component
final class BacklogMeter {
    BacklogMeter(DatabaseStore store, Followers followers, MeterRegistry meters) {
        var unfinished = new Gauges(
                meters, "meerkat.producer.executions.unfinished", "Executions that are pending, running or retrying");
        Sampler.start("executions", followers, meters, () -> {
            unfinished.set((double) store.countTasks());
            return true;
        });
    }
}
