package io.meerkat.connectors.mqtt;

import io.meerkat.connectors.core.Feed;
import io.meerkat.connectors.core.FeedContext;
import io.meerkat.connectors.core.IncomingMessage;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.core.Ownership;
import io.meerkat.model.Digest;
import io.meerkat.model.call.Topics;
import io.meerkat.model.definition.SubscriptionDefinition;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Subscribes to an input's topics. Every receiver gives the same client id, so the broker hands the session, with its
 * order and its unacknowledged messages, to whoever connects. A shared subscription would spread one sensor over
 * receivers, and strand what a dead one was given.
 */
public final class MqttFeed implements Feed {
    private static final Duration END_SESSION_TIMEOUT = Duration.ofSeconds(3);

    /** An input that is taken up this long after its last change has been held before, and so has had a session. */
    private static final long NEW_INPUT_MILLIS = 10_000;

    private final SubscriptionDefinition.Mqtt source;
    private final List<String> delivered;
    private final Network network;
    private final String clientId;
    private final MqttLink link;

    /** {@code changedAt} is when the input was last changed, by the wall clock. */
    public MqttFeed(SubscriptionDefinition.Mqtt source, long changedAt, FeedContext context) {
        this.delivered = source.deliveredTopics();
        this.source = source;
        this.network = context.network();
        this.clientId = Objects.requireNonNullElse(source.clientId(), MqttSession.idOf(context.name()));
        List<String> outdated = context.earlierSources().stream()
                .flatMap(old -> old instanceof SubscriptionDefinition.Mqtt mqtt && sharesSessionWith(mqtt)
                        ? mqtt.topics().stream()
                        : Stream.empty())
                .filter(topic -> !source.topics().contains(topic))
                .distinct()
                .toList();
        var session = new MqttSession(clientId, source.topics(), outdated, source.qos(), WINDOW, /* noEcho= */ false);
        this.link = new MqttLink(network, source.broker(), session, context.host(), context.wake());
        if (context.host().wall() - changedAt > NEW_INPUT_MILLIS) {
            link.expectSession();
        }
    }

    /** Messages of QoS 0 will not come again, so a connection that has ended is kept until it is empty. */
    @Override
    public long step(Ownership ownership) {
        return link.current().filter(MqttConnection::hasMessages).isPresent()
                ? 0
                : link.keepConnected(() -> ownership == Ownership.SURE);
    }

    @Override
    public Optional<IncomingMessage> poll() {
        return link.current().flatMap(MqttConnection::poll).map(SubscribedMessage::new);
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
    public List<String> warnings() {
        return link.warnings();
    }

    @Override
    public void close() {
        link.close();
    }

    @Override
    public void unsubscribe(@Nullable SubscriptionDefinition next) {
        boolean inherited = next instanceof SubscriptionDefinition.Mqtt successor && sharesSessionWith(successor);
        boolean endsSession = link.isConnected() && !inherited && source.qos() > 0;
        close();
        if (endsSession) {
            var empty = new MqttSession(clientId, List.of(), List.of(), 0, 1, /* noEcho= */ false);
            try (var connection = MqttConnection.dial(network, source.broker(), empty, () -> {})) {
                connection.awaitOpen(END_SESSION_TIMEOUT);
            } catch (IOException e) {
                // The broker lets the session expire instead.
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private boolean sharesSessionWith(SubscriptionDefinition.Mqtt other) {
        return other.broker().address().equals(source.broker().address())
                && Objects.equals(other.clientId(), source.clientId());
    }

    private final class SubscribedMessage extends IncomingMessage {
        private final ReceivedMessage message;

        SubscribedMessage(ReceivedMessage message) {
            super(message.topic(), message.payload(), message.contentType(), message.topic());
            this.message = message;
        }

        /** An empty message clears a retained one. A session may still have a filter that the input once had. */
        @Override
        public boolean isIgnored() {
            return message.retained()
                    || (message.payload().length == 0 && message.fault() == null)
                    || delivered.stream().noneMatch(filter -> Topics.overlap(filter, message.topic()));
        }

        @Override
        public @Nullable String fault() {
            return message.fault();
        }

        @Override
        public OptionalLong mark(boolean timed) {
            return message.packet() == 0
                    ? OptionalLong.empty()
                    : OptionalLong.of(new Digest()
                            .add(message.packet())
                            .add(message.topic())
                            .add(body)
                            .toLong());
        }

        @Override
        public boolean mayBeRedelivery() {
            return message.redelivered();
        }

        @Override
        public void settle(boolean readable) {
            message.acknowledge().run();
        }
    }
}
