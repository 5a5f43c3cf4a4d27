package io.meerkat.connectors.mqtt;

import io.meerkat.connectors.core.AddressRace;
import io.meerkat.connectors.core.Feed;
import io.meerkat.connectors.core.Network;
import io.meerkat.model.call.CallText;
import io.meerkat.model.definition.MqttBroker;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttVersion;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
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
            List<InetAddress> addresses = network.addressesOf(broker.host());
            SSLEngine tls = broker.tls() ? tlsEngine() : null;
            String path = fill(broker.webSocketPath(), "url");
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
                Consumer<Channel> addHandlers = channel -> {
                    if (tls != null) {
                        channel.pipeline().addLast(new SslHandler(tls));
                    }
                    if (path != null) {
                        WebSocketTransport.addTo(channel.pipeline(), broker, path);
                    }
                    channel.pipeline()
                            .addLast(
                                    // The acknowledgements of a stored batch then share a write.
                                    new FlushConsolidationHandler(Feed.WINDOW, true),
                                    new PublishDecoder(isMqtt311, connection::acknowledge),
                                    new MqttDecoder(Packets.MAX_BYTES),
                                    MqttEncoder.INSTANCE,
                                    handshake);
                };
                var socket = new CompletableFuture<Channel>();
                socket.thenAccept(addHandlers).exceptionally(failure -> {
                    handshake.accepted.completeExceptionally(failure.getCause());
                    return null;
                });
                AddressRace.run(addresses, socket, loop, (address, onFailure) -> connect(address, socket, onFailure));
            }
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            connection.fail(e);
        }
    }

    /** Netty tells a listener before it tells the handlers, so those that the winner is given see it become active. */
    private void connect(InetAddress address, CompletableFuture<Channel> socket, Consumer<Throwable> onFailure) {
        if (loop.isShuttingDown()) {
            return;
        }
        ChannelFuture connecting = new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
                .option(ChannelOption.ALLOCATOR, UnpooledByteBufAllocator.DEFAULT)
                .handler(new ChannelInboundHandlerAdapter())
                .connect(address, broker.port());
        connecting.addListener(done -> {
            if (!done.isSuccess()) {
                onFailure.accept(done.cause());
            } else if (!socket.complete(connecting.channel())) {
                connecting.channel().close();
            }
        });
    }

    private SSLEngine tlsEngine() throws IOException, GeneralSecurityException {
        MqttBroker.ClientCertificate own = broker.clientCertificate();
        KeyManager[] keys = own == null
                ? new KeyManager[0]
                : ClientKeys.of(network.fill(own.chain(), "clientCert"), network.fill(own.key(), "clientKey"));
        SSLEngine engine = Network.clientEngine(Network.tls(broker.authorities(), keys), broker.host(), broker.port());
        if (broker.alpn() != null) {
            SSLParameters parameters = engine.getSSLParameters();
            parameters.setApplicationProtocols(new String[] {broker.alpn()});
            engine.setSSLParameters(parameters);
        }
        return engine;
    }

    private @Nullable String fill(@Nullable CallText text, String where) {
        return text == null ? null : network.fill(text, where);
    }
}
