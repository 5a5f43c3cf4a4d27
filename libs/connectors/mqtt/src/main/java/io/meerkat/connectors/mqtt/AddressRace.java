package io.meerkat.connectors.mqtt;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Connects to the first of a host's addresses that answers. The next is tried as soon as one fails or is slow, as in
 * RFC 8305, so a dead address does not use up a call's timeout. Only the connection's thread uses it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches one of the two consumers.
final class AddressRace {
    private static final int CONNECT_MILLIS = 10_000;
    private static final int HEAD_START_MILLIS = 250;

    private final EventLoop loop;
    private final Queue<InetAddress> untried;
    private final int port;
    private final Consumer<Channel> onConnected;
    private final Consumer<Throwable> onFailure;
    private int unfailed;
    private boolean won;

    /** {@code onConnected} adds the winner's handlers, which then see it become active. */
    AddressRace(
            EventLoop loop,
            List<InetAddress> addresses,
            int port,
            Consumer<Channel> onConnected,
            Consumer<Throwable> onFailure) {
        this.loop = loop;
        this.untried = new ArrayDeque<>(addresses);
        this.port = port;
        this.onConnected = onConnected;
        this.onFailure = onFailure;
        this.unfailed = addresses.size();
    }

    void tryNext() {
        if (won || untried.isEmpty() || loop.isShuttingDown()) {
            return;
        }
        var slow = loop.schedule(this::tryNext, HEAD_START_MILLIS, MILLISECONDS);
        new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
                .option(ChannelOption.ALLOCATOR, UnpooledByteBufAllocator.DEFAULT)
                .handler(new Finish())
                .connect(untried.remove(), port)
                .addListener(connected -> {
                    if (connected.isSuccess()) {
                        return;
                    }
                    if (--unfailed == 0) {
                        onFailure.accept(connected.cause());
                    } else if (slow.cancel(false)) {
                        tryNext();
                    }
                });
    }

    private final class Finish extends ChannelInboundHandlerAdapter {
        @Override
        public void channelActive(ChannelHandlerContext context) {
            if (won) {
                context.close();
                return;
            }
            won = true;
            onConnected.accept(context.channel());
            context.fireChannelActive();
            context.pipeline().remove(this);
        }
    }
}
