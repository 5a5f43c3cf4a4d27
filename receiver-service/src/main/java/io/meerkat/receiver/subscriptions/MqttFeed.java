package io.meerkat.receiver.subscriptions;

import io.meerkat.connectors.mqtt.MqttConnection;
import io.meerkat.connectors.mqtt.MqttLink;
import io.meerkat.connectors.mqtt.MqttMessage;
import io.meerkat.connectors.mqtt.MqttSession;
import io.meerkat.formats.input.Payload;
import io.meerkat.host.Host;
import io.meerkat.messages.BatchOrigin;
import io.meerkat.model.Digest;
import io.meerkat.model.call.Topics;
import io.meerkat.model.definition.SubscriptionDefinition;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every receiver gives the same client id, so the broker hands the session, with its order and its unacknowledged messages,
 * to whoever connects. A shared subscription would spread one sensor over receivers, and strand what a dead one was given.
 */
final class MqttFeed implements Feed {
    private static final long FAREWELL_SECONDS = 3;

    private final SubscriptionDefinition.Mqtt source;
    private final MqttConnection.Dialer dialer;
    private final String clientId;
    private final MqttLink link;

    MqttFeed(
            SubscriptionDefinition.Mqtt source,
            List<SubscriptionDefinition> earlier,
            String name,
            MqttConnection.Dialer dialer,
            Host host,
            Runnable wake) {
        this.source = source;
        this.dialer = dialer;
        this.clientId = Objects.requireNonNullElse(source.clientId(), MqttSession.idOf(name));
        List<String> outdated = earlier.stream()
                .flatMap(old -> old instanceof SubscriptionDefinition.Mqtt mqtt && sharesSessionWith(mqtt)
                        ? mqtt.topics().stream()
                        : Stream.empty())
                .filter(topic -> !source.topics().contains(topic))
                .distinct()
                .toList();
        var session = new MqttSession(clientId, source.topics(), outdated, source.qos(), WINDOW, /* noEcho= */ false);
        this.link = new MqttLink(dialer, source.broker(), session, host, wake);
    }

    /** Messages of QoS 0 will not come again, so a connection that has ended is kept until it is empty. */
    @Override
    public long step(Ownership standing) {
        return link.hasMessages() ? 0 : link.step(() -> standing == Ownership.SURE);
    }

    @Override
    public Optional<IncomingMessage> poll() {
        return link.poll().map(Message::new);
    }

    @Override
    public boolean isConnected() {
        return link.open().filter(MqttConnection::isSubscribed).isPresent();
    }

    @Override
    public Optional<String> problem() {
        return link.problem();
    }

    @Override
    public void close() {
        link.close();
    }

    @Override
    public void retire(@Nullable SubscriptionDefinition next) {
        boolean inherited = next instanceof SubscriptionDefinition.Mqtt heir && sharesSessionWith(heir);
        if (link.open().isPresent() && !inherited && source.qos() > 0) {
            close();
            var answered = new CompletableFuture<Boolean>();
            var empty = new MqttSession(clientId, List.of(), List.of(), 0, 1, /* noEcho= */ false);
            MqttConnection ending = dialer.dial(source.broker(), empty, () -> answered.complete(true));
            await(answered);
            ending.close();
        }
        close();
    }

    private boolean sharesSessionWith(SubscriptionDefinition.Mqtt other) {
        return other.broker().address().equals(source.broker().address())
                && Objects.equals(other.clientId(), source.clientId());
    }

    private static void await(CompletableFuture<?> answer) {
        answer.handle((result, failure) -> true)
                .completeOnTimeout(false, FAREWELL_SECONDS, TimeUnit.SECONDS)
                .join();
    }

    private final class Message implements IncomingMessage {
        private final MqttMessage message;

        Message(MqttMessage message) {
            this.message = message;
        }

        @Override
        public String origin() {
            return message.topic();
        }

        @Override
        public Payload payload(long received) {
            return new Payload(message.payload(), message.contentType(), message.topic(), received);
        }

        /** An empty message clears a retained one. A session may still have a filter that the input once had. */
        @Override
        public boolean isIgnored() {
            return message.retained()
                    || message.payload().length == 0
                    || source.topics().stream().noneMatch(filter -> Topics.overlap(filter, message.topic()));
        }

        @Override
        public long mark(boolean timed) {
            return message.packet() == 0
                    ? BatchOrigin.UNMARKED
                    : IncomingMessage.markOf(new Digest()
                            .add(message.packet())
                            .add(message.topic())
                            .add(message.payload()));
        }

        @Override
        public boolean isAgain() {
            return message.redelivered();
        }

        @Override
        public void settle(boolean readable) {
            message.acknowledge().run();
        }
    }
}
