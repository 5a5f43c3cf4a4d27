package io.meerkat.standalone;

import static io.meerkat.standalone.Call.meerkat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The commands against a stand-in for a site, whose own alarms have a status but no definition. */
class OwnAlarmsTest {
    private static final Map<String, String> ROUTES =
            Map.of("/api/v1/alarms", "{\"items\": [], \"next\": null}", "/api/v1/rules/meerkat.late/status", "{}");

    @Test
    void anOwnAlarmThatIsNotRaisedIsNotTakenForAMisspeltRule() throws IOException {
        var site = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        site.createContext("/", exchange -> {
            try (exchange) {
                String found = ROUTES.get(exchange.getRequestURI().getPath());
                byte[] body = (found != null ? found : "{\"detail\": \"there is no such rule\"}").getBytes(UTF_8);
                exchange.getResponseHeaders()
                        .add("Content-Type", found != null ? "application/json" : "application/problem+json");
                exchange.sendResponseHeaders(found != null ? 200 : 404, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        site.start();
        try {
            String url = "http://127.0.0.1:" + site.getAddress().getPort();

            assertThat(meerkat("get", "alarms", "--rule", "meerkat.late", "--url", url)
                            .err())
                    .contains("No alarms were found.");
            meerkat("get", "alarms", "--rule", "meerkat.lat", "--url", url).isRefused("there is no such rule");
        } finally {
            site.stop(0);
        }
    }
}
