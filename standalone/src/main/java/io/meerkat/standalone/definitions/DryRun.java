package io.meerkat.standalone.definitions;

import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.DefinitionId;
import io.meerkat.model.definition.Dependencies;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.standalone.remote.ApiRequest;
import io.meerkat.standalone.remote.SiteClient;
import io.meerkat.standalone.remote.SiteException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a site says that some changes would do.
 *
 * @param effects the {@code change} of each definition for which there would be more than a new version
 * @param warnings what would break, or why the site could not say
 */
record DryRun(Map<DefinitionId, Node> effects, List<String> warnings) {
    static final DryRun NONE = new DryRun(Map.of(), List.of());

    /** Gives a warning if the site cannot say. */
    static DryRun at(SiteClient site, List<Definition> writes, List<Definition> deletions) {
        try {
            return require(site, writes, deletions);
        } catch (SiteException e) {
            return new DryRun(Map.of(), List.of("the effect on alarms was not tried: " + e.getMessage()));
        }
    }

    static DryRun require(SiteClient site, List<Definition> writes, List<Definition> deletions) {
        // These touch no alarm, and leaving them out keeps their secrets out of the request.
        List<Definition> tried = writes.stream().filter(DryRun::canTouchState).toList();
        if (tried.isEmpty() && deletions.stream().noneMatch(DryRun::canTouchState)) {
            return NONE;
        }
        String request = Json.write(Map.of(
                "write", tried.stream().map(Definition::document).toList(),
                "delete",
                        deletions.stream()
                                .map(each -> Map.of("kind", each.kind().spelling(), "name", each.name()))
                                .toList()));
        Node answer = site.call(ApiRequest.of("POST", "/checks/changes", request));
        List<String> toAgreeTo = answer.get("warnings").items(Node::text);
        Map<DefinitionId, Node> effects = new HashMap<>();
        for (Node each : answer.get("changes").items()) {
            var name = new DefinitionId(
                    each.get("kind").oneOf(Kind.class), each.get("name").text());
            Node change = each.get("change");
            if (change.isPresent()
                    && toAgreeTo.contains(name + ": " + change.get("detail").text())) {
                effects.put(name, change);
            }
        }
        return new DryRun(
                effects,
                answer.get("broken").items(Node::text).stream()
                        .filter(need -> writes.stream().noneMatch(write -> isMendedBy(need, write)))
                        .map(need -> need + ", which would be gone")
                        .toList());
    }

    /** The site was not shown the actions that change, so it still sees what their old versions need. */
    private static boolean isMendedBy(String need, Definition write) {
        String needs = "the " + DefinitionId.of(write) + " needs the ";
        return !canTouchState(write)
                && need.startsWith(needs)
                && Dependencies.named(write).stream().noneMatch(named -> need.equals(needs + named));
    }

    private static boolean canTouchState(Definition definition) {
        return Stream.of(Kind.INPUT, Kind.ACTION, Kind.SINK).noneMatch(definition.kind()::equals);
    }
}
