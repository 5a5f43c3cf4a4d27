package io.meerkat.connectors.mqtt;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.mqtt.MqttMessageIdVariableHeader;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttPubReplyMessageVariableHeader;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttReasonCodeAndPropertiesVariableHeader;
import io.netty.handler.codec.mqtt.MqttReasonCodes;
import io.netty.handler.codec.mqtt.MqttSubAckMessage;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A connection that speaks MQTT through Netty's codec. A ready-made client would not do: it must bear with a broker that
 * overshoots its window, stop reading while it still pings and acknowledges, and show each packet's identifier.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches `ending`, `trouble` or the publisher's future.
final class NetworkConnection implements MqttConnection {
    /** Reason codes from here up are failures. */
    private static final int FIRST_FAILURE = 0x80;

    private final MqttSession session;
    private final EventLoop loop;
    private final Runnable wake;
    private final Runnable endThread;
    private final Inbox inbox;

    /** Counts a publish from when it is asked for, which is before the connection's thread knows of it. */
    private final AtomicInteger unanswered = new AtomicInteger();

    private volatile @Nullable Exchange exchange;
    private volatile @Nullable String ending;
    private volatile @Nullable String downgrade;
    private volatile boolean subscribed;

    NetworkConnection(MqttSession session, EventLoop loop, Runnable wake, Runnable endThread) {
        this.session = session;
        this.loop = loop;
        this.wake = wake;
        this.endThread = endThread;
        this.inbox = new Inbox(session.window());
    }

    /** Whether its owner has not closed it. */
    boolean isWanted() {
        return ending == null;
    }

    /** Takes over a channel whose broker has let the client in. */
    void open(Channel channel, BrokerLimits limits, boolean older) {
        var opened = new Exchange(channel, limits, older);
        channel.pipeline().addLast(opened);
        if (isWanted()) {
            opened.start();
        }
        exchange = opened;
        wake.run();
    }

    /** It could not be opened. */
    void fail(Throwable cause) {
        end(Failures.describe(cause));
    }

    @Override
    public boolean isOpen() {
        return exchange != null && ending == null;
    }

    @Override
    public boolean isSubscribed() {
        return subscribed && isOpen();
    }

    @Override
    public Optional<String> ending() {
        return Optional.ofNullable(ending);
    }

    @Override
    public Optional<String> trouble() {
        long dropped = inbox.dropped();
        return dropped > 0
                ? Optional.of("sent messages of QoS 0 faster than they could be taken, and " + dropped
                        + " were dropped; publish them with QoS 1")
                : Optional.ofNullable(downgrade);
    }

    @Override
    public CompletableFuture<String> publish(String topic, byte[] payload, boolean retain) {
        return publish(topic, payload, retain, MqttProperties.NONE);
    }

    @Override
    public CompletableFuture<String> publish(String topic, byte[] payload, boolean retain, MqttProperties properties) {
        Exchange open = exchange;
        if (open == null || ending != null) {
            return notOpen();
        }
        if (properties.ttl() != null && open.older) {
            // A broker of MQTT 5 that was slow to answer is taken for an older one, so the next attempt should ask
            // again.
            if (unanswered.get() == 0) {
                close();
            }
            return CompletableFuture.completedFuture("a ttl needs MQTT 5, and the broker answered only in 3.1.1");
        }
        Optional<String> refusal = open.limits.refusal(topic, payload, retain, properties);
        if (refusal.isPresent()) {
            return CompletableFuture.completedFuture(refusal.get());
        }
        unanswered.incrementAndGet();
        try {
            return CompletableFuture.supplyAsync(() -> open.publish(topic, payload, retain, properties), loop)
                    .thenCompose(Function.identity())
                    .whenComplete((answer, failure) -> unanswered.decrementAndGet());
        } catch (RejectedExecutionException e) {
            return notOpen();
        }
    }

    @Override
    public boolean hasMessages() {
        return inbox.hasNext();
    }

    @Override
    public Optional<MqttMessage> poll() {
        Optional<MqttMessage> message = inbox.poll();
        Exchange open = exchange;
        if (open != null && !open.channel.config().isAutoRead() && inbox.wantsMore()) {
            whileOpen(open::readIfWanted);
        }
        return message;
    }

    @Override
    public void close() {
        end("was disconnected");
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

    /** The goodbye queues behind the acknowledgements that were given before it. */
    private void end(String why) {
        synchronized (this) {
            if (ending != null) {
                return;
            }
            inbox.close();
            ending = why;
        }
        loop.execute(() -> {
            Optional.ofNullable(exchange).ifPresent(Exchange::hangUp);
            endThread.run();
        });
        wake.run();
    }

    /** The packets of an open connection. All of it runs on the connection's thread. */
    private final class Exchange extends SimpleChannelInboundHandler<io.netty.handler.codec.mqtt.MqttMessage> {
        final Channel channel;
        final BrokerLimits limits;
        final boolean older;

        private final InFlightPackets requests;
        private final PubAcks acknowledgements;
        private boolean heard = true;
        private boolean hungUp;

        Exchange(Channel channel, BrokerLimits limits, boolean older) {
            this.channel = channel;
            this.limits = limits;
            this.older = older;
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

        CompletableFuture<String> publish(String topic, byte[] payload, boolean retain, MqttProperties properties) {
            // With TLS, a channel stays active until its goodbye has been written.
            if (hungUp || !channel.isActive()) {
                return notOpen();
            }
            return requests.send(id -> Packets.publish(id, topic, payload, retain, properties.forPacket()))
                    .thenApply(answer -> answer.variableHeader() instanceof MqttPubReplyMessageVariableHeader reply
                                    && Byte.toUnsignedInt(reply.reasonCode()) >= FIRST_FAILURE
                            ? Failures.refusal(reply.reasonCode())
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
                channel.writeAndFlush(io.netty.handler.codec.mqtt.MqttMessage.DISCONNECT);
                channel.close();
            }
            requests.failAll();
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, io.netty.handler.codec.mqtt.MqttMessage packet) {
            if (packet.decoderResult().isFailure()) {
                end(Failures.LOST + ": it sent a packet that is too large, or is not MQTT");
                return;
            }
            switch (packet.fixedHeader().messageType()) {
                case PUBLISH -> receive((MqttPublishMessage) packet);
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
                                    ? Failures.LOST + ": "
                                            + Failures.words(MqttReasonCodes.Disconnect.valueOf(why.reasonCode()))
                                    : Failures.LOST);
                default -> end(Failures.LOST + ": it sent a packet that is not meant for a client");
            }
        }

        /** Follows any bytes, so a long message on a slow line is a sign of life. */
        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            heard = true;
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            end(Failures.LOST);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            end(Failures.LOST);
        }

        private CompletableFuture<?> subscribe(String filter) {
            return requests.send(id -> Packets.subscribe(id, filter, session)).thenAccept(answer -> {
                MqttReasonCodes.SubAck code = ((MqttSubAckMessage) answer)
                        .payload()
                        .typedReasonCodes()
                        .get(0);
                if (Byte.toUnsignedInt(code.byteValue()) >= FIRST_FAILURE) {
                    // Only a new connection asks again.
                    end("refused the subscription to " + filter + ": " + Failures.words(code));
                } else if (code.byteValue() < session.qos()) {
                    downgrade = "allows the subscription only QoS 0, so messages can be lost";
                }
            });
        }

        private void receive(MqttPublishMessage packet) {
            MqttQoS qos = packet.fixedHeader().qosLevel();
            int id = qos == MqttQoS.AT_MOST_ONCE ? 0 : packet.variableHeader().packetId();
            MqttMessageType reply = qos == MqttQoS.EXACTLY_ONCE ? MqttMessageType.PUBREC : MqttMessageType.PUBACK;
            inbox.add(new MqttMessage(
                    packet.variableHeader().topicName(),
                    ByteBufUtil.getBytes(packet.payload()),
                    Packets.contentType(packet),
                    packet.fixedHeader().isRetain(),
                    id,
                    packet.fixedHeader().isDup(),
                    id == 0 ? () -> {} : () -> whileOpen(() -> acknowledgements.send(Packets.reply(reply, id)))));
            readIfWanted();
            wake.run();
        }

        private void confirm() {
            acknowledgements.onPingAnswered();
            if (acknowledgements.isSpent()) {
                end(Failures.SPENT);
            } else if (inbox.hasNext()) {
                readIfWanted();
                wake.run();
            }
        }

        private void keepAlive() {
            if (!heard && channel.config().isAutoRead()) {
                end(Failures.LOST + ": it does not answer");
            } else {
                heard = false;
                acknowledgements.ping();
            }
        }
    }
}
