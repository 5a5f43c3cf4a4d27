package io.meerkat.connectors.mqtt;

import io.meerkat.connectors.core.Network;
import io.meerkat.model.call.CallText;
import io.meerkat.model.definition.MqttBroker;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttVersion;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Opens the socket of one connection and logs in, first by MQTT 5 and then by 3.1.1. It runs on the connection's thread. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches the connection.
record MqttDialer(Network network, MqttBroker broker, MqttSession session, EventLoop loop, MqttConnection connection) {
    private static final int CONNECT_MILLIS = 10_000;

    void dial() {
        attempt(MqttVersion.MQTT_5);
    }

    private void attempt(MqttVersion version) {
        boolean isMqtt311 = version != MqttVersion.MQTT_5;
        try {
            var server = new InetSocketAddress(network.addressOf(broker.host()), broker.port());
            var handshake = new Handshake(Packets.connect(
                    version, session, fill(broker.username(), "username"), fill(broker.password(), "password")));
            handshake.accepted.whenComplete((accepted, failure) -> {
                if (failure == null) {
                    connection.open(accepted.channel(), accepted.limits(), isMqtt311);
                } else if (!isMqtt311
                        && !session.noEcho()
                        && MqttFailures.mayBeOlder(failure)
                        && connection.ending().isEmpty()) {
                    attempt(MqttVersion.MQTT_3_1_1);
                } else {
                    connection.fail(failure);
                }
            });
            if (connection.ending().isEmpty()) {
                connect(server, broker.tls() ? Network.tls(broker.authorities()) : null, handshake);
            }
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            connection.fail(e);
        }
    }

    private void connect(InetSocketAddress server, @Nullable SSLContext tls, Handshake handshake) {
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
                                    .addLast(new SslHandler(
                                            Network.clientEngine(tls, server.getHostString(), server.getPort())));
                        }
                        // Mosquitto does not count a packet's first byte, and would resend a refused packet for ever.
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
}
