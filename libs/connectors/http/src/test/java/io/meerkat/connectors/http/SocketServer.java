package io.meerkat.connectors.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A server on loopback with the manners of a small device: whichever a test gives it. */
final class SocketServer implements AutoCloseable {
    static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

    private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");

    /** Serves one connection, which is closed afterwards. */
    interface Manners {
        void serve(Socket socket) throws IOException, InterruptedException;
    }

    final Queue<Socket> accepted = new ConcurrentLinkedQueue<>();
    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    SocketServer(Manners manners) throws IOException {
        this(listen(), manners);
    }

    SocketServer(ServerSocket listener, Manners manners) {
        this.listener = listener;
        threads.execute(() -> {
            try {
                while (true) {
                    Socket socket = listener.accept();
                    accepted.add(socket);
                    threads.execute(() -> serve(socket, manners));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    static ServerSocket listen() throws IOException {
        return new ServerSocket(0, 2048, InetAddress.getLoopbackAddress());
    }

    static String url(ServerSocket listener) {
        return "http://127.0.0.1:" + listener.getLocalPort() + "/";
    }

    /** Reads one request, and returns its head. */
    static String read(Socket socket) throws IOException {
        InputStream in = socket.getInputStream();
        var head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
        }
        Matcher length = LENGTH.matcher(head);
        in.skipNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
        return head.toString();
    }

    static void write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    }

    int port() {
        return listener.getLocalPort();
    }

    String url() {
        return url(listener);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
        for (Socket socket : accepted) {
            socket.close();
        }
    }

    private static void serve(Socket socket, Manners manners) {
        try (socket) {
            manners.serve(socket);
        } catch (IOException | InterruptedException e) {
            // The client has gone, or the test is over.
        }
    }
}
