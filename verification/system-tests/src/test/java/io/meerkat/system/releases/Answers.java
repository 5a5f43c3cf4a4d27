package io.meerkat.system.releases;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The lists that a release's API gave, by route, just before its data was put away. */
record Answers(Instant at, Map<String, List<JsonNode>> lists) {
    static final String FILE = "answers.json";

    static Answers from(Api site) {
        Map<String, List<JsonNode>> lists = new TreeMap<>();
        for (String route : Story.routes()) {
            lists.put(route, site.list(route));
            assertThat(lists.get(route)).as(route).isNotEmpty();
        }
        return new Answers(Instant.now(), lists);
    }

    static Answers readFrom(Path folder) {
        return JsonMapper.shared().readValue(folder.resolve(FILE), Answers.class);
    }

    void writeTo(Path folder) {
        JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValue(folder.resolve(FILE), this);
    }

    List<JsonNode> of(String route) {
        return lists.get(route);
    }

    /** A later release may add properties, and time adds items. But all that was there must be, and in its order. */
    void assertStillGivenBy(Api site) {
        lists.forEach((route, then) -> Api.eventually(() -> {
            List<JsonNode> now = site.list(route);
            assertThat(holdsInOrder(now, then))
                    .as("%s gave%n%s%nand now gives%n%s", route, then, now)
                    .isTrue();
        }));
    }

    private static boolean holdsInOrder(Iterable<JsonNode> now, Iterable<JsonNode> then) {
        Iterator<JsonNode> rest = now.iterator();
        for (JsonNode wanted : then) {
            do {
                if (!rest.hasNext()) {
                    return false;
                }
            } while (!holds(rest.next(), wanted));
        }
        return true;
    }

    private static boolean holds(JsonNode now, JsonNode then) {
        if (then.isObject()) {
            return now.isObject()
                    && then.properties().stream().allMatch(each -> holds(now.path(each.getKey()), each.getValue()));
        }
        return then.isArray() ? now.isArray() && holdsInOrder(now, then) : then.equals(now);
    }
}
