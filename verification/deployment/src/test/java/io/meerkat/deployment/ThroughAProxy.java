package io.meerkat.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.service.testing.Response;
import io.meerkat.system.deployment.Site;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a proxy could break. */
abstract class ThroughAProxy {
    private final Pis pis;
    private final Traefik proxy;
    private final String name;

    ThroughAProxy(Pis pis, Traefik proxy, String name) {
        this.pis = pis;
        this.proxy = proxy;
        this.name = name;
    }

    private Response send(String role, String method, String path, String body) {
        return Http.send(proxy.port, method, path, body, "Authorization", pis.bearer(role));
    }

    /** Such as {@code GET /api/v1/rules/x}. */
    private static List<String> requestsIn(Response description) {
        return Site.json(description.expect(200).text())
                .required("paths")
                .propertyStream()
                .flatMap(path -> path.getValue().propertyNames().stream()
                        .map(method -> method.toUpperCase(Locale.ROOT) + " "
                                + path.getKey().replaceAll("\\{\\w+}", "x")))
                .toList();
    }

    private List<Pod> firstOfEachService() {
        return pis.pods.stream().filter(pod -> pod.name.endsWith("-0")).toList();
    }

    /** A route that two services describe fails here, since it can reach only one of them. */
    @Test
    void everyRouteInEveryApiDescriptionReachesItsOwner() {
        for (Pod owner : firstOfEachService()) {
            List<Integer> ports = pis.pods.stream()
                    .filter(pod -> pod.service().equals(owner.service()))
                    .map(pod -> pod.port)
                    .toList();
            List<String> requests = requestsIn(Http.get(owner.port, "/v3/api-docs"));

            assertThat(requests).contains(Traefik.routeOf(owner.service()));
            assertThat(proxy.destinations(requests))
                    .allSatisfy((request, port) -> assertThat(ports)
                            .as("%s reaches the %s", request, owner.service())
                            .contains(port));
        }
    }

    @Test
    void oneSwaggerUiShowsEveryRouteOfEveryService() {
        String page = Http.get(proxy.port, "/swagger-ui.html").expect(302).header("Location");
        Http.get(proxy.port, URI.create(page).getPath()).expect(200);
        String script = Http.get(proxy.port, "/swagger-ui/swagger-initializer.js")
                .expect(200)
                .text();
        String settings = script.replaceAll("(?s).*\"configUrl\" *: *\"([^\"]+)\".*", "$1");

        Stream<String> shown =
                Site.json(Http.get(proxy.port, settings).expect(200).text()).findValuesAsString("url").stream()
                        .flatMap(url -> requestsIn(Http.get(proxy.port, url)).stream());

        assertThat(shown)
                .containsExactlyInAnyOrderElementsOf(firstOfEachService().stream()
                        .flatMap(pod -> requestsIn(Http.get(pod.port, "/v3/api-docs")).stream())
                        .toList());
    }

    @Test
    void tokensAreOn() {
        Http.get(proxy.port, "/api/v1/rules").expect(401);
        send("INGEST", "GET", "/api/v1/rules", "").expect(403);
        send("READ", "POST", "/api/v1/events", "[]").expect(403);
    }

    @Test
    void aBrowserMayKnowThePiByAnyNameAndIsNeverSentToAPodsAddress() {
        String[] browser = {"Host", "pi.test", "Origin", "http://pi.test", "Authorization", pis.bearer("ADMIN")};

        Response created =
                Http.send(proxy.port, "PUT", "/api/v1/rules/browser-" + name, "{type: none, when: a > 1}", browser);
        Response moved = Http.get(proxy.port, "/swagger-ui.html", browser);

        created.expect(201);
        assertThat(Stream.of(created, moved.expect(302))
                        .flatMap(answer -> answer.headers().allValues("Location").stream()))
                .allMatch(place -> place.matches("(http://pi\\.test)?/\\w.*"));
    }

    @Test
    void aServerSentEventArrivesWhileItsStreamIsOpen() {
        String rule = "streamed-" + name;
        send("ADMIN", "PUT", "/api/v1/rules/" + rule, "{pattern: [{name: it, type: %s}]}".formatted(rule))
                .expect(201);
        HttpRequest follow = Http.request(
                proxy.port, "GET", "/api/v1/composites/stream?rule=" + rule, "", "Authorization", pis.bearer("READ"));

        try (Stream<String> lines = Http.CLIENT
                .sendAsync(follow, HttpResponse.BodyHandlers.ofLines())
                .join()
                .body()) {
            send("INGEST", "POST", "/api/v1/events", "{\"type\": \"%s\", \"source\": \"door\"}".formatted(rule))
                    .expect(202);

            // A comment comes every few seconds, which bounds the wait.
            assertThat(lines.limit(60).filter(line -> line.startsWith("data:")).findFirst())
                    .hasValueSatisfying(line -> assertThat(line).contains(rule, "door"));
        }
    }

    @Test
    void aBackupComesThroughWhole() {
        Path token = Work.write(pis.folder.resolve("token"), pis.bearer("ADMIN").replace("Bearer ", ""));
        Path file = pis.folder.resolve(name + ".backup");

        // The command verifies what it has downloaded.
        Work.run(
                Tools.path(Tools.JAVA),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                Work.PROJECT + "/standalone/target/meerkat.jar",
                "backup",
                "--url=http://" + Work.LOOPBACK + ":" + proxy.port,
                "--token-file=" + token,
                file.toString());

        assertThat(file).isNotEmptyFile();
    }

    @Test
    void aBodyPastTheLimitGetsTheServicesOwnAnswer() {
        Response answer = send("INGEST", "POST", "/api/v1/events", " ".repeat(HeavyUse.requestLimit(pis) + 1));

        assertThat(answer.expect(413).detail()).contains("request-size");
    }
}
