package io.meerkat.connectors.testing;

import io.meerkat.connectors.core.Network;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;

/** A port of 127.0.0.2 that neither accepts nor refuses, like a machine that is off. Its listener's backlog is full. */
public final class SilentAddress implements AutoCloseable {
    private static final int MOST_BACKLOG = 16;

    private final ServerSocket listener;
    private final List<Socket> backlog = new ArrayList<>();

    public SilentAddress(int port) throws IOException {
        listener = new ServerSocket(port, 1, InetAddress.getByName("127.0.0.2"));
        try {
            while (backlog.size() < MOST_BACKLOG) {
                var socket = new Socket();
                backlog.add(socket);
                socket.connect(new InetSocketAddress(listener.getInetAddress(), port), 100);
            }
        } catch (SocketTimeoutException full) {
            return;
        }
        close();
        throw new IOException("the listener goes on accepting");
    }

    /** Gives every host this address first, and then 127.0.0.1. */
    public Network.Resolver beforeLoopback() {
        return host -> new InetAddress[] {listener.getInetAddress(), InetAddress.getLoopbackAddress()};
    }

    @Override
    public void close() throws IOException {
        for (Socket socket : backlog) {
            socket.close();
        }
        listener.close();
    }
}
