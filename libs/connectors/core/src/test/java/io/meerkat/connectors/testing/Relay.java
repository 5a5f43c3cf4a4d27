package io.meerkat.connectors.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.meerkat.host.Daemons;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ServerSocketFactory;

/** A stretch of network on loopback, which can hold back what its clients send, and lose their connections. */
public final class Relay implements AutoCloseable {
    private final ServerSocket listener;
    private final List<Wire> wires = new CopyOnWriteArrayList<>();

    public Relay(String host, int port) throws IOException {
        this(host, port, ServerSocketFactory.getDefault());
    }

    /** With a factory for TLS, it is that of a server which has none. */
    public Relay(String host, int port, ServerSocketFactory sockets) throws IOException {
        this(host, port, sockets.createServerSocket(0, 50, InetAddress.getLoopbackAddress()));
    }

    /** For a port of the caller's choice. It closes the listener. */
    public Relay(String host, int port, ServerSocket listener) {
        this.listener = listener;
        aside(() -> {
            while (true) {
                wires.add(new Wire(listener.accept(), new Socket(host, port)));
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    public int connectionsMade() {
        return wires.size();
    }

    /** From now on, on the connections that there are. */
    public void hold() {
        wires.forEach(Wire::hold);
    }

    public boolean holds(String text) {
        return wires.stream().anyMatch(wire -> wire.holds(text));
    }

    /** The clients see their connections end, and the server does not. */
    public void loseClients() throws IOException {
        for (Wire wire : wires) {
            wire.client.close();
        }
    }

    /** What was held back arrives, if the server still listens to that connection. */
    public void release() {
        wires.forEach(Wire::release);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }

    /** Both ends see their connections end, and what was held back is lost. */
    public void cut() throws IOException {
        for (Wire wire : wires) {
            wire.client.close();
            wire.server.close();
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void aside(Work work) {
        new Daemons("relay").newThread(() -> quietly(work)).start();
    }

    private static void quietly(Work work) {
        try {
            work.run();
        } catch (IOException e) {
            // One of the two ends has gone.
        }
    }

    private static final class Wire {
        private final Socket client;
        private final Socket server;
        private ByteArrayOutputStream held;

        Wire(Socket client, Socket server) {
            this.client = client;
            this.server = server;
            aside(() -> {
                try (client) {
                    server.getInputStream().transferTo(client.getOutputStream());
                }
            });
            aside(() -> {
                byte[] bytes = new byte[8192];
                for (int n = client.getInputStream().read(bytes);
                        n > 0;
                        n = client.getInputStream().read(bytes)) {
                    pass(bytes, n);
                }
            });
        }

        synchronized void hold() {
            held = new ByteArrayOutputStream();
        }

        synchronized boolean holds(String text) {
            return held != null && held.toString(ISO_8859_1).contains(text);
        }

        synchronized void release() {
            if (held != null) {
                quietly(() -> held.writeTo(server.getOutputStream()));
            }
            held = null;
        }

        private synchronized void pass(byte[] bytes, int count) throws IOException {
            (held != null ? held : server.getOutputStream()).write(bytes, 0, count);
        }
    }
}
