package io.meerkat.service.definitions;

import io.meerkat.formats.definition.MaskedDefinitions;
import io.meerkat.formats.definition.ServedDefinitions;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.DefinitionLimits;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.value.Node;
import io.meerkat.replication.definitions.AppliedChange;
import io.meerkat.replication.definitions.DefinitionVersion;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.web.ApiException;
import io.meerkat.web.Body;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import io.meerkat.web.security.CurrentCaller;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.util.UriComponentsBuilder;

/**
 * The routes of one kind of definition. Its owner extends this, and may add routes of its own under the same prefix:
 *
 * <pre>{@code
 * @RestController
 * @RequestMapping("/api/v1/sinks")
 * class SinkController extends DefinitionController {
 *     SinkController(Definitions definitions) {
 *         super(definitions, Kind.SINK);
 *     }
 * }
 * }</pre>
 */
public abstract class DefinitionController {
    private final Definitions definitions;
    private final Kind kind;

    protected DefinitionController(Definitions definitions, Kind kind) {
        this.definitions = definitions;
        this.kind = kind;
    }

    /** Lets the owner refuse a valid definition, by throwing {@link BadInputException}, before it is published. */
    protected void check(Definition definition) {}

    /**
     * Properties to add to the answer to a PUT or POST, whose outcome is {@code Created}, {@code Changed} or
     * {@code Unchanged}. It runs on the request's thread and may wait. {@code change} and {@code warnings} are dropped
     * from documents that are sent back; name any others in {@link #readOnly}.
     */
    protected Map<String, ?> describeWrite(AppliedChange applied) {
        return Map.of();
    }

    /** Further properties that {@link #describeWrite} adds. */
    protected Set<String> readOnly() {
        return Set.of();
    }

    @GetMapping
    public Page<Map<String, @Nullable Object>> listDefinitions(Paging paging) {
        return paging.slice(definitions.list(kind), entry -> entry.definition().name())
                .map(entry -> show(entry.definition().document(), entry.version()));
    }

    @GetMapping("/{name}")
    public ResponseEntity<Map<String, @Nullable Object>> getDefinition(@PathVariable String name) {
        Registered entry = definitions.get(kind, name);
        return ResponseEntity.ok()
                .eTag(EntityTags.of(entry.revision()))
                .body(show(entry.definition().document(), entry.version()));
    }

    @GetMapping("/{name}/versions")
    public Page<Map<String, @Nullable Object>> listDefinitionVersions(@PathVariable String name, Paging paging) {
        definitions.get(kind, name);
        int below = (int) Math.max(0, Math.min(Integer.MAX_VALUE, paging.afterNumber(Integer.MAX_VALUE)));
        return paging.page(definitions.versions(kind, name, below, paging.fetch()), DefinitionVersion::version)
                .map(version -> show(version.document(), version.version()));
    }

    @GetMapping("/{name}/versions/{version}")
    public Map<String, @Nullable Object> getDefinitionVersion(@PathVariable String name, @PathVariable int version) {
        int newest = definitions.get(kind, name).version();
        return definitions.versions(kind, name, Math.min(version, newest) + 1, 1).stream()
                .filter(found -> found.version() == version)
                .map(found -> show(found.document(), version))
                .findFirst()
                .orElseThrow(() -> ApiException.notFound(
                        "version " + version + " of '" + name + "' is not kept; the newest is " + newest));
    }

    @PutMapping("/{name}")
    public ResponseEntity<Map<String, @Nullable Object>> putDefinition(
            @PathVariable String name,
            @RequestHeader(name = HttpHeaders.IF_MATCH, required = false) @Nullable String ifMatch,
            Body body) {
        return register(read(body, name), ifMatch);
    }

    @PostMapping
    public ResponseEntity<Map<String, @Nullable Object>> postDefinition(
            @RequestHeader(name = HttpHeaders.IF_MATCH, required = false) @Nullable String ifMatch, Body body) {
        return register(read(body, null), ifMatch);
    }

    @DeleteMapping("/{name}")
    public ResponseEntity<Void> deleteDefinition(
            @PathVariable String name,
            @RequestHeader(name = HttpHeaders.IF_MATCH, required = false) @Nullable String ifMatch) {
        Outcome outcome =
                definitions.delete(kind, name, required(name, ifMatch)).outcome();
        if (!(outcome instanceof Outcome.Deleted)) {
            throw refusal(name, outcome);
        }
        return ResponseEntity.noContent().build();
    }

    private Definition read(Body body, @Nullable String name) {
        Node root = Node.root(body.document());
        Map<String, @Nullable Object> document = new LinkedHashMap<>();
        document.put("kind", kind.spelling());
        if (name != null) {
            document.put("name", name);
        }
        for (String implied : document.keySet()) {
            Node stated = root.get(implied);
            if (stated.isPresent() && !stated.text().equals(document.get(implied))) {
                throw stated.error(
                        "the body says '" + stated.text() + "', but the URL says '" + document.get(implied) + "'");
            }
        }
        root.object().forEach(document::putIfAbsent);
        document.keySet().removeAll(ServedDefinitions.READ_ONLY);
        document.keySet().removeAll(readOnly());
        DefinitionLimits limits = body.limits().forDefinitions();
        MaskedDefinitions.refuseIfMasked(document);
        Definition definition = Definition.parse(document, limits);
        if (definitions.count(kind) >= limits.rules()
                && definitions.find(kind, definition.name()).isEmpty()) {
            throw limits.tooMany(kind.spelling());
        }
        check(definition);
        return definition;
    }

    private ResponseEntity<Map<String, @Nullable Object>> register(Definition definition, @Nullable String ifMatch) {
        String name = definition.name();
        AppliedChange applied = definitions.put(definition, required(name, ifMatch));
        Outcome outcome = applied.outcome();
        if (outcome instanceof Outcome.Created created) {
            URI location =
                    UriComponentsBuilder.fromPath("/api/v1/{kind}s/{name}").build(kind.spelling(), name);
            return answer(ResponseEntity.created(location), created.now(), applied);
        } else if (outcome instanceof Outcome.Changed changed) {
            return answer(ResponseEntity.ok(), changed.now(), applied);
        } else if (outcome instanceof Outcome.Unchanged unchanged) {
            return answer(ResponseEntity.ok(), unchanged.now(), applied);
        }
        throw refusal(name, outcome);
    }

    private ResponseEntity<Map<String, @Nullable Object>> answer(
            ResponseEntity.BodyBuilder response, Registered entry, AppliedChange applied) {
        Map<String, @Nullable Object> shown = show(entry.definition().document(), entry.version());
        shown.putAll(describeWrite(applied));
        return response.eTag(EntityTags.of(entry.revision())).body(shown);
    }

    private RuntimeException refusal(String name, Outcome outcome) {
        if (outcome instanceof Outcome.Refused refused) {
            return refused.problem().toException();
        }
        if (outcome instanceof Outcome.Stale) {
            return new ApiException(
                    HttpStatus.PRECONDITION_FAILED,
                    "If-Match is not the current ETag of the " + kind.spelling() + " '" + name + "'; get it again");
        }
        return definitions.missing(kind, name);
    }

    private @Nullable String required(String name, @Nullable String ifMatch) {
        return ifMatch == null
                ? null
                : EntityTags.required(
                        ifMatch,
                        definitions.find(kind, name).map(Registered::revision).orElse(null));
    }

    /** Every answer that holds a definition is made here. */
    private static Map<String, @Nullable Object> show(Map<String, @Nullable Object> document, int version) {
        Map<String, @Nullable Object> shown =
                CurrentCaller.isAdmin() ? new LinkedHashMap<>(document) : MaskedDefinitions.mask(document);
        shown.put("version", version);
        return shown;
    }
}
