package io.meerkat.connectors.mqtt;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.meerkat.connectors.core.Daemons;
import io.meerkat.connectors.core.Network;
import io.meerkat.model.call.CallText;
import io.meerkat.model.definition.MqttBroker;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttVersion;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import org.jspecify.annotations.Nullable;

/** Dials, but never a link-local address. Each connection has one thread, which ends with it. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches the connection.
public final class NetworkDialer implements MqttConnection.Dialer {
    public static final String THREAD_NAME = "mqtt-client";

    private static final int CONNECT_MILLIS = 10_000;

    private final Network network;

    public NetworkDialer(Network network) {
        this.network = network;
    }

    @Override
    public MqttConnection dial(MqttBroker broker, MqttSession session, Runnable wake) {
        var threads = new MultiThreadIoEventLoopGroup(1, new Daemons(THREAD_NAME), NioIoHandler.newFactory());
        EventLoop loop = threads.next();
        var connection = new NetworkConnection(session, loop, wake, () -> threads.shutdownGracefully(0, 0, SECONDS));
        // Looking up a host blocks.
        loop.execute(() -> attempt(MqttVersion.MQTT_5, broker, session, loop, connection));
        return connection;
    }

    /** Tries MQTT 5, and then 3.1.1. */
    private void attempt(
            MqttVersion version, MqttBroker broker, MqttSession session, EventLoop loop, NetworkConnection connection) {
        boolean older = version != MqttVersion.MQTT_5;
        try {
            var server = new InetSocketAddress(network.addressOf(broker.host()), broker.port());
            var handshake = new Handshake(Packets.connect(
                    version, session, fill(broker.username(), "username"), fill(broker.password(), "password")));
            handshake.accepted.whenComplete((accepted, failure) -> {
                if (failure == null) {
                    connection.open(accepted.channel(), accepted.limits(), older);
                } else if (!older && !session.noEcho() && Failures.mayBeOlder(failure) && connection.isWanted()) {
                    attempt(MqttVersion.MQTT_3_1_1, broker, session, loop, connection);
                } else {
                    connection.fail(failure);
                }
            });
            if (connection.isWanted()) {
                connect(server, broker.tls() ? tls(broker) : null, handshake, loop);
            }
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            connection.fail(e);
        }
    }

    private static void connect(
            InetSocketAddress server, @Nullable SslContext tls, Handshake handshake, EventLoop loop) {
        new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
                .option(ChannelOption.ALLOCATOR, UnpooledByteBufAllocator.DEFAULT)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        if (tls != null) {
                            channel.pipeline()
                                    .addLast(tls.newHandler(channel.alloc(), server.getHostString(), server.getPort()));
                        }
                        // Mosquitto does not count a packet's first byte. What is refused here comes again for ever.
                        var decoder = new MqttDecoder(Packets.MAX_BYTES + 1);
                        channel.pipeline().addLast(decoder, MqttEncoder.INSTANCE, handshake);
                    }
                })
                .connect(server)
                .addListener(connected -> {
                    if (!connected.isSuccess()) {
                        handshake.accepted.completeExceptionally(connected.cause());
                    }
                });
    }

    private @Nullable String fill(@Nullable CallText text, String where) {
        return text == null ? null : network.fill(text, where);
    }

    private static SslContext tls(MqttBroker broker) throws IOException, GeneralSecurityException {
        return SslContextBuilder.forClient()
                .trustManager(Network.trusting(broker.authorities()))
                .endpointIdentificationAlgorithm("HTTPS")
                .build();
    }
}
