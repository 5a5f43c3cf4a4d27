package io.meerkat.connectors.mqtt;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.mqtt.MqttConnAckMessage;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Sends a CONNECT and awaits its answer. It then hands the channel over, or closes it if the broker has refused. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches `accepted`.
final class Handshake extends SimpleChannelInboundHandler<MqttMessage> {
    private static final int ANSWER_SECONDS = 10;

    /** A channel whose broker has let the client in. */
    record Accepted(Channel channel, BrokerLimits limits) {}

    /** Completes on the channel's thread, before the next packet is read. */
    final CompletableFuture<Accepted> accepted = new CompletableFuture<>();

    private final MqttMessage connect;

    Handshake(MqttMessage connect) {
        this.connect = connect;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        context.writeAndFlush(connect, context.voidPromise());
        context.executor()
                .schedule(() -> exceptionCaught(context, new IOException("no answer")), ANSWER_SECONDS, SECONDS);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, MqttMessage packet) throws IOException {
        if (!(packet instanceof MqttConnAckMessage answer)) {
            throw new IOException("the answer is no CONNACK");
        }
        MqttConnectReturnCode code = answer.variableHeader().connectReturnCode();
        if (code != MqttConnectReturnCode.CONNECTION_ACCEPTED) {
            throw new MqttFailures.RefusedException(code);
        }
        accepted.complete(new Accepted(context.channel(), BrokerLimits.of(answer)));
        context.pipeline().remove(this);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof SslHandshakeCompletionEvent tls && !tls.isSuccess()) {
            exceptionCaught(context, tls.cause());
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        exceptionCaught(context, new IOException("the broker hung up"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (accepted.completeExceptionally(cause)) {
            context.close();
        }
    }
}
