package io.meerkat.forwarder;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Bus;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Topic;
import io.meerkat.service.testing.PassingBus;
import java.util.ArrayList;
import java.util.List;

/** A bus whose reader of one topic can be left behind, without knowing it. Not thread-safe. */
final class LaggingBus extends PassingBus {
    private final List<Runnable> heldBack = new ArrayList<>();
    private Topic lagging;

    LaggingBus(Bus real) {
        super(real);
    }

    void holdBack(Topic topic) {
        lagging = topic;
    }

    void release() {
        lagging = null;
        heldBack.forEach(Runnable::run);
        heldBack.clear();
    }

    @Override
    public Subscription subscribe(Topic topic, Bookmark after, Listener listener) {
        return super.subscribe(topic, after, new Listener() {
            @Override
            public void onDelivery(Delivery delivery) {
                pass(topic, () -> listener.onDelivery(delivery));
            }

            @Override
            public void onGap(Gap gap) {
                pass(topic, () -> listener.onGap(gap));
            }
        });
    }

    private void pass(Topic topic, Runnable arrival) {
        if (topic == lagging) {
            heldBack.add(arrival);
        } else {
            arrival.run();
        }
    }
}
