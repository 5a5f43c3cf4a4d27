package io.meerkat.forwarder;

import static io.meerkat.host.testing.Waiting.PATIENCE;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.Topic;
import io.meerkat.connectors.testing.Composites;
import io.meerkat.messages.AlarmNotice;
import io.meerkat.messages.Message;
import io.meerkat.messages.Position;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.service.testing.RunningService;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A running forwarder, with the test as its producer. */
record RunningForwarder(RunningService service) implements AutoCloseable {
    static RunningForwarder start(Path folder, Map<String, ?> properties) {
        return new RunningForwarder(RunningService.start(folder, properties, ForwarderService.class));
    }

    void publish(String rule, String... ids) {
        for (String id : ids) {
            publish(Composites.composite(id, rule, "7"));
        }
    }

    void publish(CompositeEvent event) {
        service.publish(Topic.COMPOSITES, new Message.Composite(new Position(1, 1, 0), event));
    }

    void publish(AlarmNotice notice, CompositeEvent raise, int index) {
        var position = new Position(1, 1, index);
        var carrier = AlarmNotice.carrier(position, raise.rule(), raise.key(), raise.alarmId(), 0);
        service.publish(Topic.COMPOSITES, new Message.Composite(position, carrier, notice));
    }

    void awaitStored(String id) {
        await().atMost(PATIENCE)
                .untilAsserted(() -> service.get("/api/v1/composites/" + id).expect(200));
    }

    List<Object> ids(String query) {
        return service.get("/api/v1/composites?" + query).expect(200).items().stream()
                .map(item -> item.get("id"))
                .toList();
    }

    @Override
    public void close() {
        service.close();
    }
}
