package io.meerkat.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.host.testing.Waiting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;

/** Sends what an HTTP client library would not: a Host of the test's choosing, or a malformed request. */
public final class RawHttp {
    private RawHttp() {}

    /** The whole answer, as text. */
    public static String exchange(URI server, String requestLine, String host, String rest) {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), server.getPort())) {
            socket.setSoTimeout((int) Waiting.PATIENCE.toMillis());
            socket.getOutputStream()
                    .write((requestLine + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n" + rest)
                            .getBytes(UTF_8));
            socket.shutdownOutput();
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
