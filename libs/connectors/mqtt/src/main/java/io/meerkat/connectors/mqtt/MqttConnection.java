package io.meerkat.connectors.mqtt;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.meerkat.connectors.core.ConnectorException;
import io.meerkat.connectors.core.Network;
import io.meerkat.host.Daemons;
import io.meerkat.model.definition.MqttBroker;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageIdVariableHeader;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttPubReplyMessageVariableHeader;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttReasonCodeAndPropertiesVariableHeader;
import io.netty.handler.codec.mqtt.MqttReasonCodes;
import io.netty.handler.codec.mqtt.MqttSubAckMessage;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a broker, which never reopens once it has ended. It has one thread, which ends with it. Thread-safe,
 * and only {@link #awaitOpen} waits.
 *
 * <p>It speaks MQTT through Netty's codec. A ready-made client would not do: this one must bear with a broker that
 * overshoots its window, stop reading while it still pings and acknowledges, and show each packet's identifier.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches `ending`, `trouble` or the publisher's future.
public final class MqttConnection implements AutoCloseable {
    public static final String THREAD_NAME = "mqtt-client";

    /** Reason codes from here up are failures. */
    private static final int FIRST_FAILURE = 0x80;

    private final MqttSession session;
    private final EventLoop loop;
    private final Runnable wake;
    private final CompletableFuture<Boolean> opened = new CompletableFuture<>();
    private final Inbox inbox;

    /** Counts a publish from when it is asked for, which is before the connection's thread knows of it. */
    private final AtomicInteger unanswered = new AtomicInteger();

    private volatile @Nullable PacketHandler packets;
    private volatile @Nullable String ending;
    private volatile @Nullable String downgrade;
    private volatile boolean subscribed;

    private MqttConnection(MqttSession session, Runnable wake) {
        this.session = session;
        this.loop = new MultiThreadIoEventLoopGroup(1, new Daemons(THREAD_NAME), NioIoHandler.newFactory()).next();
        this.wake = wake;
        this.inbox = new Inbox(session.window());
    }

    /** Returns at once. {@code wake} is run when the connection opens or ends, and when messages have arrived. */
    public static MqttConnection dial(Network network, MqttBroker broker, MqttSession session, Runnable wake) {
        var connection = new MqttConnection(session, wake);
        // Looking up a host blocks, so it is done on the connection's thread.
        connection.loop.execute(new MqttDialer(network, broker, session, connection.loop, connection)::dial);
        return connection;
    }

    /** Waits until the broker has let the client in. If it does not, this closes the connection and throws the reason. */
    void awaitOpen(Duration timeout) throws IOException, InterruptedException {
        try {
            opened.get(timeout.toMillis(), MILLISECONDS);
        } catch (ExecutionException e) {
            throw new IOException(e.getCause());
        } catch (TimeoutException e) {
            throw new ConnectorException("cannot be reached: it did not answer");
        } finally {
            if (!opened.isDone()) {
                close();
            }
        }
    }

    /** Takes over a channel whose broker has let the client in. */
    void open(Channel channel, BrokerLimits limits, boolean isMqtt311) {
        var handler = new PacketHandler(channel, limits, isMqtt311);
        channel.pipeline().addLast(handler);
        if (ending == null) {
            handler.start();
        }
        packets = handler;
        opened.complete(true);
        wake.run();
    }

    /** Ends a connection that could not be opened. */
    void fail(Throwable cause) {
        end(MqttFailures.describe(cause));
        opened.completeExceptionally(cause);
    }

    /** Whether the broker has let the client in, and the connection has not ended since. */
    public boolean isOpen() {
        return packets != null && ending == null;
    }

    /** Whether it is open, and the broker has accepted all of the session's filters. */
    public boolean isSubscribed() {
        return subscribed && isOpen();
    }

    /** Returns what the broker said when it let the client in, if it has. */
    Optional<BrokerLimits> limits() {
        return Optional.ofNullable(packets).map(open -> open.limits);
    }

    /** Says why it failed or ended, if it has, in words that follow the broker's name. */
    public Optional<String> ending() {
        return Optional.ofNullable(ending);
    }

    /** Says what is wrong although it is open, such as dropped messages. */
    public Optional<String> trouble() {
        long dropped = inbox.dropped();
        return dropped > 0
                ? Optional.of("sent messages of QoS 0 faster than they could be taken, and " + dropped
                        + " were dropped; publish them with QoS 1")
                : Optional.ofNullable(downgrade);
    }

    /**
     * Sends a message once, with QoS 1 and retained as far as the broker allows.
     * The result is empty text when the broker has it, or else says why it was refused.
     * It fails if the connection ends first.
     */
    public CompletableFuture<String> publish(String topic, byte[] payload, boolean retain) {
        return publish(new Publication(topic, payload, retain, null, null, null));
    }

    CompletableFuture<String> publish(Publication message) {
        PacketHandler open = packets;
        if (open == null || ending != null) {
            return notOpen();
        }
        if (message.ttl() != null && open.isMqtt311) {
            // A slow broker of MQTT 5 can be mistaken for an older one, so the next attempt connects anew.
            if (unanswered.get() == 0) {
                close();
            }
            return CompletableFuture.completedFuture("a ttl needs MQTT 5, and the broker answered only in 3.1.1");
        }
        Optional<String> refusal = open.limits.refusal(message);
        if (refusal.isPresent()) {
            return CompletableFuture.completedFuture(refusal.get());
        }
        open.limits.risk(message).ifPresent(risk -> downgrade = risk);
        unanswered.incrementAndGet();
        try {
            return CompletableFuture.supplyAsync(() -> open.publish(message), loop)
                    .thenCompose(Function.identity())
                    .whenComplete((answer, failure) -> unanswered.decrementAndGet());
        } catch (RejectedExecutionException e) {
            return notOpen();
        }
    }

    /** Whether {@link #poll} has a message, as it may even after the connection has ended. */
    public boolean hasMessages() {
        return inbox.hasNext();
    }

    /** Takes the oldest message that has arrived. */
    public Optional<ReceivedMessage> poll() {
        Optional<ReceivedMessage> message = inbox.poll();
        PacketHandler open = packets;
        if (open != null && !open.channel.config().isAutoRead() && inbox.wantsMore()) {
            whileOpen(open::readIfWanted);
        }
        return message;
    }

    @Override
    public void close() {
        end("was disconnected");
    }

    /** A message of QoS 0 has no identifier, and gets no answer. */
    void acknowledge(MqttQoS qos, int identifier) {
        PacketHandler open = packets;
        if (open != null && identifier != 0) {
            MqttMessageType reply = qos == MqttQoS.EXACTLY_ONCE ? MqttMessageType.PUBREC : MqttMessageType.PUBACK;
            whileOpen(() -> open.acknowledgements.send(Packets.reply(reply, identifier)));
        }
    }

    private static CompletableFuture<String> notOpen() {
        return CompletableFuture.failedFuture(new IOException("the connection is not open"));
    }

    private void whileOpen(Runnable task) {
        try {
            if (ending == null) {
                loop.execute(task);
            }
        } catch (RejectedExecutionException e) {
            // The connection ended just now. What it has not acknowledged, the broker will send again.
        }
    }

    /** The DISCONNECT is queued behind the acknowledgements that were given before it, so none of those is lost. */
    private void end(String why) {
        synchronized (this) {
            if (ending != null) {
                return;
            }
            inbox.close();
            ending = why;
        }
        loop.execute(() -> {
            Optional.ofNullable(packets).ifPresent(PacketHandler::hangUp);
            loop.parent().shutdownGracefully(0, 0, SECONDS);
        });
        wake.run();
    }

    /** Handles the packets of an open connection, on the connection's thread. */
    private final class PacketHandler extends SimpleChannelInboundHandler<MqttMessage> {
        final Channel channel;
        final BrokerLimits limits;
        final boolean isMqtt311;

        private final InFlightPackets requests;
        private final PubAcks acknowledgements;
        private boolean heard = true;
        private boolean arrived;
        private boolean hungUp;

        PacketHandler(Channel channel, BrokerLimits limits, boolean isMqtt311) {
            this.channel = channel;
            this.limits = limits;
            this.isMqtt311 = isMqtt311;
            this.requests = new InFlightPackets(channel, limits.window());
            this.acknowledgements = new PubAcks(channel, inbox, session.window());
        }

        void start() {
            int own = session.keepAliveSeconds();
            int seconds = limits.keepAliveSeconds() == 0 ? own : Math.min(own, limits.keepAliveSeconds());
            loop.scheduleWithFixedDelay(this::keepAlive, seconds, seconds, SECONDS);
            session.outdated().forEach(filter -> requests.send(id -> Packets.unsubscribe(id, filter)));
            CompletableFuture.allOf(
                            session.filters().stream().map(this::subscribe).toArray(CompletableFuture[]::new))
                    .thenRun(() -> {
                        subscribed = true;
                        wake.run();
                    });
        }

        CompletableFuture<String> publish(Publication message) {
            // With TLS, a channel stays active until its goodbye has been written.
            if (hungUp || !channel.isActive()) {
                return notOpen();
            }
            if (limits.qos() == 0) {
                // Nothing acknowledges QoS 0, but the answer to a ping shows that the broker has read what went before.
                channel.writeAndFlush(Packets.publish(0, message, limits), channel.voidPromise());
                return acknowledgements.ping().thenApply(answered -> "");
            }
            return requests.send(id -> Packets.publish(id, message, limits))
                    .thenApply(answer -> answer.variableHeader() instanceof MqttPubReplyMessageVariableHeader reply
                                    && Byte.toUnsignedInt(reply.reasonCode()) >= FIRST_FAILURE
                            ? MqttFailures.refusal(reply.reasonCode())
                            : "");
        }

        void readIfWanted() {
            channel.config().setAutoRead(inbox.wantsMore());
            // Silence says nothing about a broker that was not being read.
            heard = true;
        }

        void hangUp() {
            hungUp = true;
            if (channel.isActive()) {
                channel.writeAndFlush(MqttMessage.DISCONNECT);
                channel.close();
            }
            requests.failAll();
            acknowledgements.failAll();
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object packet) throws Exception {
            if (packet instanceof ReceivedMessage message) {
                inbox.add(message);
                readIfWanted();
                arrived = true;
            } else {
                super.channelRead(context, packet);
            }
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, MqttMessage packet) {
            if (packet.decoderResult().isFailure()) {
                end(MqttFailures.LOST + ": it sent a packet that is not MQTT");
                return;
            }
            switch (packet.fixedHeader().messageType()) {
                case PUBACK, SUBACK, UNSUBACK -> requests.onAnswer(packet);
                case PINGRESP -> confirm();
                // A session that another client began may hold messages of QoS 2.
                case PUBREL ->
                    channel.writeAndFlush(Packets.reply(
                            MqttMessageType.PUBCOMP,
                            ((MqttMessageIdVariableHeader) packet.variableHeader()).messageId()));
                case DISCONNECT ->
                    end(
                            packet.variableHeader() instanceof MqttReasonCodeAndPropertiesVariableHeader why
                                    ? MqttFailures.LOST + ": "
                                            + MqttFailures.words(MqttReasonCodes.Disconnect.valueOf(why.reasonCode()))
                                    : MqttFailures.LOST);
                default -> end(MqttFailures.LOST + ": it sent a packet that is not meant for a client");
            }
        }

        /** Netty calls this after any bytes, so a long message on a slow line counts as a sign of life. */
        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            heard = true;
            if (arrived) {
                arrived = false;
                wake.run();
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            end(MqttFailures.LOST);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            end(MqttFailures.LOST);
        }

        private CompletableFuture<?> subscribe(String filter) {
            return requests.send(id -> Packets.subscribe(id, filter, session)).thenAccept(answer -> {
                MqttReasonCodes.SubAck code = ((MqttSubAckMessage) answer)
                        .payload()
                        .typedReasonCodes()
                        .get(0);
                if (Byte.toUnsignedInt(code.byteValue()) >= FIRST_FAILURE) {
                    // Only a new connection asks again.
                    end("refused the subscription to " + filter + ": " + MqttFailures.words(code));
                } else if (code.byteValue() < session.qos()) {
                    downgrade = "allows the subscription only QoS 0, so messages can be lost";
                }
            });
        }

        private void confirm() {
            acknowledgements.onPingAnswered();
            if (acknowledgements.isSpent()) {
                end(MqttFailures.SPENT);
            } else if (inbox.hasNext()) {
                readIfWanted();
                wake.run();
            }
        }

        private void keepAlive() {
            if (!heard && channel.config().isAutoRead()) {
                end(MqttFailures.LOST + ": it does not answer");
            } else {
                heard = false;
                acknowledgements.ping();
            }
        }
    }
}
