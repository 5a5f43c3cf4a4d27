package io.meerkat.system.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Locale;

/** Posts events over one kept-alive socket. The JDK's client would take as much of the machine as the receiver does. */
final class Connection implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 60_000;

    private final int port;
    private final String head;
    private final StringBuilder line = new StringBuilder();
    private Socket socket;
    private InputStream in;
    private OutputStream out;

    Connection(int port) {
        this(port, "/events", "application/json");
    }

    Connection(int port, String path, String contentType) {
        this.head = "POST /api/v1%s HTTP/1.1\r\nHost: 127.0.0.1:%s\r\nContent-Type: %s\r\nContent-Length: "
                .formatted(path, port, contentType);
        this.port = port;
    }

    /** Returns the status. */
    int post(byte[] body) throws IOException {
        if (socket == null) {
            socket = new Socket(InetAddress.getLoopbackAddress(), port);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(PATIENCE_MILLIS);
            in = new BufferedInputStream(socket.getInputStream());
            out = new BufferedOutputStream(socket.getOutputStream());
        }
        out.write((head + body.length + "\r\n\r\n").getBytes(ISO_8859_1));
        out.write(body);
        out.flush();
        return readAnswer();
    }

    private int readAnswer() throws IOException {
        int status = Integer.parseInt(readLine(), 9, 12, 10);
        boolean chunked = false;
        boolean last = false;
        int length = 0;
        for (String header = readLine(); !header.isEmpty(); header = readLine()) {
            String text = header.toLowerCase(Locale.ROOT);
            chunked |= text.equals("transfer-encoding: chunked");
            last |= text.equals("connection: close");
            length = text.startsWith("content-length: ") ? Integer.parseInt(text, 16, text.length(), 10) : length;
        }
        in.skipNBytes(length);
        while (chunked) {
            int size = Integer.parseInt(readLine(), 16);
            in.skipNBytes(size + 2L);
            chunked = size > 0;
        }
        if (last) {
            close();
        }
        return status;
    }

    private String readLine() throws IOException {
        line.setLength(0);
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("the receiver hung up");
            }
            line.append((char) next);
        }
        return line.substring(0, line.length() - 1);
    }

    @Override
    public void close() throws IOException {
        if (socket != null) {
            socket.close();
            socket = null;
        }
    }
}
