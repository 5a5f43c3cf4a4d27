package io.meerkat.clustering.mqtt;

import static java.util.Objects.requireNonNull;

import io.meerkat.clustering.learners.LeaseHolder;
import io.meerkat.connectors.mqtt.MqttConnection;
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

/** One model's connection to its broker, for as long as its {@code mqtt} stays the same. */
final class Bridge {
    /**
     * With one message unacknowledged at most, only the last can come again, and the book knows that one. With more, a
     * lost connection would play a key's older thresholds again after its newer.
     */
    private static final int WINDOW = 1;

    /** A broker that is away must not hold up the one that replaces it. */
    private static final long WITHDRAWING_MILLIS = 10_000;

    private static final long NEVER = Long.MAX_VALUE;

    private final String name;
    private final ModelMqtt mqtt;
    private final LeaseHolder holder;
    private final Host host;
    private final MqttLink link;
    private final BridgePublisher outlet;
    private final BridgeSubscriber inlet;
    private Registered entry;
    private long retiredAt = NEVER;

    /** @param published the keys that an earlier bridge left at the same topics */
    Bridge(Registered entry, Set<String> published, LeaseHolder holder, MqttConnection.Dialer dialer, Host host) {
        this.entry = entry;
        this.holder = holder;
        this.host = host;
        name = entry.definition().name();
        mqtt = mqttOf(entry);
        String filter = mqtt.subscribe() == null ? null : Topics.filterOf(mqtt.subscribe());
        // Every replica derives the same session, so a new holder cuts off the old and gets what it left
        // unacknowledged.
        var session = new MqttSession(String.join(" ", "model", name, entry.incarnation(), filter), filter, WINDOW);
        link = new MqttLink(dialer, mqtt.broker(), session, host, holder.worker()::wake);
        outlet = new BridgePublisher(mqtt.topic(), published, holder, host);
        inlet = new BridgeSubscriber(holder, host);
    }

    /** Carries on under the model as it now is, unless that needs another bridge. */
    boolean follow(Registered next) {
        if (retiredAt != NEVER || !next.incarnation().equals(entry.incarnation()) || !mqtt.equals(mqttOf(next))) {
            return false;
        }
        if (!next.revision().equals(entry.revision())) {
            outlet.oweAll();
        }
        entry = next;
        return true;
    }

    boolean publishesLike(Registered next) {
        return mqtt.broker().address().equals(mqttOf(next).broker().address())
                && Objects.equals(mqtt.topic(), mqttOf(next).topic());
    }

    Set<String> published() {
        return outlet.published();
    }

    /** Withdraws all that it has published, and says whether that is done or given up. */
    boolean retire() {
        if (retiredAt == NEVER) {
            retiredAt = host.elapsed();
            outlet.withdrawAll();
        }
        return outlet.published().isEmpty() || host.elapsed() - retiredAt >= WITHDRAWING_MILLIS;
    }

    /** May be called from any thread. */
    void told(LogRecord.Thresholds record) {
        if (record.complete()) {
            outlet.oweAll();
        }
        record.entries().forEach(told -> outlet.owe(told.key()));
    }

    long step() {
        var model = (ModelDefinition) entry.definition();
        long pause = link.step(holder.lease()::mayAct);
        link.open().ifPresent(connection -> {
            outlet.step(connection, model);
            if (retiredAt == NEVER) {
                inlet.step(connection, model);
            }
        });
        return retiredAt != NEVER && retire() ? 0 : pause;
    }

    /** May be called from any thread. */
    Optional<String> problem() {
        return link.problem()
                .or(() -> outlet.refusal().map(link::describe))
                .map(problem -> "model '" + name + "': " + problem);
    }

    void close() {
        link.close();
    }

    private static ModelMqtt mqttOf(Registered entry) {
        return requireNonNull(((ModelDefinition) entry.definition()).mqtt());
    }
}
