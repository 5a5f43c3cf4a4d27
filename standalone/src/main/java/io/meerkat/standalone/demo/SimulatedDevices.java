package io.meerkat.standalone.demo;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The simulated pumps and road signs that the examples' actions call, on a free loopback port. Thread-safe. */
final class SimulatedDevices implements AutoCloseable {
    private static final Pattern PUMP = Pattern.compile("/pumps/([^/]+)/on");
    private static final Pattern SIGN = Pattern.compile("/signs/[^/]+");

    private final HttpServer server;
    private final Set<String> runningPumps = ConcurrentHashMap.newKeySet();

    private SimulatedDevices(HttpServer server) {
        this.server = server;
    }

    static SimulatedDevices start() throws IOException {
        InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
        var devices = new SimulatedDevices(HttpServer.create(new InetSocketAddress(loopback, 0), 0));
        devices.server.createContext("/", devices::answer);
        devices.server.start();
        return devices;
    }

    URI address() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    /** Whether the shelf's pump has been switched on since this was last asked. */
    boolean hasPumped(String shelf) {
        return runningPumps.remove(shelf);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
            String path = exchange.getRequestURI().getPath();
            boolean posted = exchange.getRequestMethod().equals("POST");
            Matcher pump = PUMP.matcher(path);
            if (posted && pump.matches()) {
                runningPumps.add(pump.group(1));
            }
            exchange.sendResponseHeaders(
                    posted && (pump.matches() || SIGN.matcher(path).matches()) ? 204 : 404, -1);
        }
    }
}
