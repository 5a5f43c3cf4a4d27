package io.meerkat.system.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.connectors.testing.Target;
import io.meerkat.service.testing.Response;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.StreamSupport;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A deployment as its users meet it: the REST API on one side, and their own HTTP server on the other. */
public final class Site implements AutoCloseable {
    private static final List<String> UNFINISHED = List.of("pending", "running", "retrying");

    private final Deployment deployment;
    private final Target target = new Target();
    private boolean hasSentinel;

    public Site(Deployment deployment) {
        this.deployment = deployment;
    }

    public static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }

    /** One property of each item, as text. */
    public static List<String> each(String property, Iterable<JsonNode> items) {
        return StreamSupport.stream(items.spliterator(), false)
                .map(item -> item.required(property).asString())
                .toList();
    }

    public static Map<String, Object> event(String type, String source, Map<String, ?> data) {
        return Map.of("type", type, "source", source, "data", data);
    }

    /** With a device time, by which a test moves a key's clock without waiting. */
    public static Map<String, Object> event(String type, String source, Instant time, Map<String, ?> data) {
        var event = new HashMap<>(event(type, source, data));
        event.put("time", time.toString());
        return event;
    }

    public Deployment deployment() {
        return deployment;
    }

    /** Where actions and sinks call. */
    public Target target() {
        return target;
    }

    /** Asks the service that owns a path, which is given without {@code /api/v1}. */
    public Response request(String method, String path, String body) {
        return deployment.first(Service.owning(path)).send(method, "/api/v1" + path, body);
    }

    public Response get(String path) {
        return request("GET", path, "");
    }

    /** Registers something new. */
    public void create(String path, String yaml) {
        request("PUT", path, yaml).expect(201);
    }

    public void change(String path, String yaml) {
        request("PUT", path, yaml).expect(200);
    }

    /** An action or a sink that calls the same path of the {@link #target}. */
    public void createCall(String path, String... moreYaml) {
        create(path, "http: {url: '%s/', timeout: 10m}\n%s".formatted(target.url(path), String.join("\n", moreYaml)));
    }

    /** The calls of such an action or sink, oldest first. */
    public List<Target.Received> calls(String path) {
        return target.received(path + "/");
    }

    public Response offer(List<Map<String, Object>> events) {
        return request("POST", "/events", JsonMapper.shared().writeValueAsString(events));
    }

    public void post(List<Map<String, Object>> events) {
        assertThat(json(offer(events).expect(202).text()).required("accepted").asInt())
                .isEqualTo(events.size());
    }

    public void post(Map<String, Object> event) {
        post(List.of(event));
    }

    /** The whole of a list. */
    public List<JsonNode> list(String path) {
        return deployment.first(Service.owning(path)).list(path);
    }

    public List<JsonNode> composites(String rule) {
        return list("/composites?rule=" + rule);
    }

    /** Waits until there are at least that many, and gives all that there are. */
    public <T> List<T> await(int count, Supplier<List<T>> items) {
        deployment.await().untilAsserted(() -> assertThat(items.get()).hasSizeGreaterThanOrEqualTo(count));
        return items.get();
    }

    /**
     * Returns once everything posted so far has had all its effects, so that a test can assert what did not happen.
     * Every stage keeps the log's order. So when a later event has reached history and has its execution, so have the
     * earlier ones, and it only remains for the executions and sinks to finish.
     */
    public void settle() {
        if (!hasSentinel) {
            createCall("/actions/sentinel");
            create("/rules/sentinel", "{pattern: [{name: it, type: sentinel}], actions: [sentinel]}");
            hasSentinel = true;
        }
        String key = UUID.randomUUID().toString();
        post(event("sentinel", key, Map.of()));
        await(1, () -> list("/composites?rule=sentinel&key=" + key));
        await(1, () -> list("/executions?rule=sentinel&status=succeeded&key=" + key));
        deployment.await().untilAsserted(() -> {
            UNFINISHED.forEach(
                    status -> assertThat(list("/executions?status=" + status)).isEmpty());
            for (String sink : each("name", list("/sinks"))) {
                JsonNode status =
                        json(get("/sinks/" + sink + "/status").expect(200).text());
                assertThat(status.required("lag").asInt()).as("%s", status).isZero();
            }
        });
    }

    @Override
    public void close() {
        try (target) {
            deployment.close();
        }
    }
}
