package io.meerkat.clustering.mqtt;

import static java.util.Objects.requireNonNull;

import io.meerkat.clustering.learners.LeaseHolder;
import io.meerkat.connectors.core.ConnectionLog;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.mqtt.MqttLink;
import io.meerkat.connectors.mqtt.MqttSession;
import io.meerkat.host.Host;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.call.Topics;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.ModelMqtt;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** Connects one model to its MQTT broker, for as long as the model's {@code mqtt} settings stay the same. */
final class Bridge {
    /**
     * With at most one message unacknowledged, only the last can come again, and the log's readers recognise that one.
     * With more, a lost connection would replay a key's older thresholds after its newer ones.
     */
    private static final int WINDOW = 1;

    /**
     * Withdrawing is given up after this time, so that an unreachable broker does not hold up the one that replaces it.
     */
    private static final long WITHDRAWING_MILLIS = 10_000;

    private static final long NEVER = Long.MAX_VALUE;

    private final String name;
    private final ModelMqtt mqtt;
    private final LeaseHolder holder;
    private final Host host;
    private final MqttLink link;
    private final ConnectionLog log;
    private final BridgePublisher publisher;
    private final BridgeSubscriber subscriber;
    private Registered entry;
    private long retiredAt = NEVER;

    /** @param published the keys that an earlier bridge left at the same topics */
    Bridge(Registered entry, Set<String> published, LeaseHolder holder, Host host) {
        this.entry = entry;
        this.holder = holder;
        this.host = host;
        name = entry.definition().name();
        mqtt = mqttOf(entry);
        String filter = mqtt.subscribe() == null ? null : Topics.filterOf(mqtt.subscribe());
        // Every replica derives the same session, so a new lease holder disconnects the old one and gets the
        // messages that it left unacknowledged.
        var session = new MqttSession(String.join(" ", "model", name, entry.incarnation(), filter), filter, WINDOW);
        link = new MqttLink(Network.SYSTEM, mqtt.broker(), session, host, holder.worker()::wake);
        log = new ConnectionLog(LoggerFactory.getLogger(Bridge.class), "The MQTT bridge of model '" + name + "'", host);
        publisher = new BridgePublisher(mqtt.topic(), published, holder, host);
        subscriber = new BridgeSubscriber(holder, host);
    }

    /** Adopts the model's new definition. Returns false if that needs another bridge. */
    boolean follow(Registered next) {
        if (retiredAt != NEVER || !next.incarnation().equals(entry.incarnation()) || !mqtt.equals(mqttOf(next))) {
            return false;
        }
        if (!next.revision().equals(entry.revision())) {
            publisher.markAllPending();
        }
        entry = next;
        return true;
    }

    boolean publishesLike(Registered next) {
        return mqtt.broker().address().equals(mqttOf(next).broker().address())
                && Objects.equals(mqtt.topic(), mqttOf(next).topic());
    }

    Set<String> published() {
        return publisher.published();
    }

    /** Withdraws all that it has published, and says whether that is done or given up. */
    boolean retire() {
        if (retiredAt == NEVER) {
            retiredAt = host.elapsed();
            publisher.withdrawAll();
        }
        return publisher.published().isEmpty() || host.elapsed() - retiredAt >= WITHDRAWING_MILLIS;
    }

    /** May be called from any thread. */
    void onThresholds(LogRecord.Thresholds record) {
        if (record.complete()) {
            publisher.markAllPending();
        }
        record.entries().forEach(changed -> publisher.markPending(changed.key()));
    }

    long step() {
        var model = (ModelDefinition) entry.definition();
        long pause = link.keepConnected(holder.lease()::mayAct);
        log.report(link.isConnected(), link.problem().orElse(null));
        link.open().ifPresent(connection -> {
            publisher.step(connection, model);
            if (retiredAt == NEVER) {
                subscriber.step(connection, model);
            }
        });
        return retiredAt != NEVER && retire() ? 0 : pause;
    }

    /** May be called from any thread. */
    Optional<String> problem() {
        return link.problem()
                .or(() -> publisher.refusal().map(link::about))
                .map(problem -> "model '" + name + "': " + problem);
    }

    void close() {
        link.close();
    }

    private static ModelMqtt mqttOf(Registered entry) {
        return requireNonNull(((ModelDefinition) entry.definition()).mqtt());
    }
}
