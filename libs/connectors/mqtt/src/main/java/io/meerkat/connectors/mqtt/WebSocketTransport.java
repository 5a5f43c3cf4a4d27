package io.meerkat.connectors.mqtt;

import io.meerkat.model.definition.MqttBroker;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.MessageToMessageCodec;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketClientProtocolConfig;
import io.netty.handler.codec.http.websocketx.WebSocketClientProtocolHandler;
import io.netty.handler.codec.http.websocketx.WebSocketClientProtocolHandler.ClientHandshakeStateEvent;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import java.util.List;

/** Carries MQTT's bytes in WebSocket frames. The handlers behind it see the channel become active after the upgrade. */
final class WebSocketTransport extends MessageToMessageCodec<WebSocketFrame, ByteBuf> {
    private static final int LONGEST_ANSWER_BYTES = 64 << 10;

    private WebSocketTransport() {}

    static void addTo(ChannelPipeline pipeline, MqttBroker broker, String path) {
        boolean usualPort = broker.port() == (broker.tls() ? 443 : 80);
        // The host goes in a header, because a URI cannot hold every name that a host may have.
        var config = WebSocketClientProtocolConfig.newBuilder()
                .webSocketUri("ws://broker" + path)
                .customHeaders(new DefaultHttpHeaders()
                        .set(HttpHeaderNames.HOST, usualPort ? broker.host() : broker.address()))
                .generateOriginHeader(false)
                .subprotocol("mqtt")
                .maxFramePayloadLength(2 * Packets.MAX_BYTES)
                .build();
        pipeline.addLast(
                new HttpClientCodec(),
                new HttpObjectAggregator(LONGEST_ANSWER_BYTES),
                new WebSocketClientProtocolHandler(config),
                new WebSocketTransport());
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        // MQTT must wait for the upgrade.
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event == ClientHandshakeStateEvent.HANDSHAKE_COMPLETE) {
            context.fireChannelActive();
        } else {
            context.fireUserEventTriggered(event);
        }
    }

    @Override
    protected void encode(ChannelHandlerContext context, ByteBuf bytes, List<Object> out) {
        out.add(new BinaryWebSocketFrame(bytes.retain()));
    }

    /** A frame may hold part of a packet, or several packets. */
    @Override
    protected void decode(ChannelHandlerContext context, WebSocketFrame frame, List<Object> out) {
        out.add(frame.content().retain());
    }
}
