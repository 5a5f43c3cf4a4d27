package io.meerkat.connectors.core;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.ArrayList;
import java.util.List;

/** Finds out which of a host's addresses is alive, by racing connections as in Happy Eyeballs (RFC 8305). */
final class AddressProbe {
    /** How long an address has to itself before the next is tried beside it. */
    private static final long HEAD_START_MILLIS = 250;

    private static final long TIMEOUT_MILLIS = 10_000;

    private AddressProbe() {}

    /** Closes every connection that it makes, without sending anything. Throws if no address accepts one. */
    static InetAddress firstToAccept(List<InetAddress> addresses, int port) throws IOException {
        List<SocketChannel> tried = new ArrayList<>();
        try (Selector selector = Selector.open()) {
            IOException failure = new SocketTimeoutException();
            do {
                SocketChannel next = tried.size() < addresses.size() ? SocketChannel.open() : null;
                try {
                    if (next != null) {
                        InetAddress address = addresses.get(tried.size());
                        tried.add(next);
                        next.configureBlocking(false);
                        if (next.connect(new InetSocketAddress(address, port))) {
                            return address;
                        }
                        next.register(selector, SelectionKey.OP_CONNECT, address);
                    }
                    boolean last = tried.size() == addresses.size();
                    selector.selectedKeys().clear();
                    if (selector.select(last ? TIMEOUT_MILLIS : HEAD_START_MILLIS) == 0 && last) {
                        break;
                    }
                    for (SelectionKey key : selector.selectedKeys()) {
                        if (((SocketChannel) key.channel()).finishConnect()) {
                            return (InetAddress) key.attachment();
                        }
                    }
                } catch (IOException | UnsupportedAddressTypeException e) {

                    failure = new IOException(e);
                }
            } while (tried.size() < addresses.size() || tried.stream().anyMatch(SocketChannel::isConnectionPending));
            throw failure;
        } finally {
            for (SocketChannel channel : tried) {
                channel.close();
            }
        }
    }
}
