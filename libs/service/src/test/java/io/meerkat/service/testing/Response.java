package io.meerkat.service.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.util.List;
import java.util.Map;

/** An HTTP answer. */
public record Response(int status, java.net.http.HttpHeaders headers, String text) {
    /** Null if there is none. */
    public String header(String name) {
        return headers.firstValue(name).orElse(null);
    }

    /** The body as plain values, in which numbers are doubles. */
    public Map<String, Object> json() {
        return Node.root(Json.parse(text)).object();
    }

    /** The items of a page. */
    public List<Map<String, Object>> items() {
        return Node.root(json()).get("items").items().stream().map(Node::object).toList();
    }

    /** The {@code detail} of a problem. */
    public String detail() {
        assertThat(header("Content-Type")).as(text).startsWith("application/problem+json");
        return (String) json().get("detail");
    }

    /** Asserts the status, and shows the body if it is another. */
    public Response expect(int expected) {
        assertThat(status).as(text).isEqualTo(expected);
        return this;
    }
}
