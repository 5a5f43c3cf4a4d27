package io.meerkat.forwarder.sinks;

import io.meerkat.messages.DeadLetter;
import io.meerkat.messages.Position;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.AppliedChange;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.replication.following.Follower;
import io.meerkat.service.definitions.DefinitionController;
import io.meerkat.web.ApiException;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/sinks")
class SinkController extends DefinitionController {

    record Affected(int count) {}

    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final Definitions definitions;
    private final Sinks sinks;
    private final Follower follower;

    SinkController(Definitions definitions, Sinks sinks, @Qualifier("forwarderFollower") Follower follower) {
        super(definitions, Kind.SINK);
        this.definitions = definitions;
        this.sinks = sinks;
        this.follower = follower;
    }

    @Override
    protected Map<String, ?> describeWrite(AppliedChange applied) {
        follower.requireCaughtUp(PATIENCE);
        Follower.await(sinks.announce(applied), PATIENCE);
        return Map.of();
    }

    @GetMapping("/{name}/status")
    SinkStatus getSinkStatus(@PathVariable String name) {
        return sinks.status(definitions.get(Kind.SINK, name));
    }

    @PostMapping("/{name}/skip")
    SinkStatus skipComposite(@PathVariable String name, @RequestParam String composite) {
        Registered entry = definitions.get(Kind.SINK, name);
        // The status that the caller saw may have come from a replica that is further on.
        follower.requireLatest(PATIENCE);
        Follower.await(
                sinks.skip(entry, composite)
                        .orElseThrow(() -> new ApiException(
                                HttpStatus.CONFLICT,
                                "the sink '" + name + "' is not failing at the composite event '" + composite
                                        + "'; see its status")),
                PATIENCE);
        return getSinkStatus(name);
    }

    @GetMapping("/{name}/dead-letters")
    Page<DeadLetterView> listDeadLetters(@PathVariable String name, Paging paging) {
        return paging.slice(sinks.deadLetters(definitions.get(Kind.SINK, name)), SinkController::placeOf)
                .map(letter -> DeadLetterView.of(letter, sinks.eventOf(letter)));
    }

    @PostMapping("/{name}/dead-letters/resend")
    @ResponseStatus(HttpStatus.ACCEPTED)
    Affected resendDeadLetters(@PathVariable String name, @RequestParam(required = false) @Nullable String composite) {
        return turn(name, composite, DeadLetter.Phase.RESENDING);
    }

    @DeleteMapping("/{name}/dead-letters")
    Affected discardDeadLetters(@PathVariable String name, @RequestParam(required = false) @Nullable String composite) {
        return turn(name, composite, DeadLetter.Phase.GONE);
    }

    private Affected turn(String name, @Nullable String composite, DeadLetter.Phase phase) {
        Registered entry = definitions.get(Kind.SINK, name);
        follower.requireLatest(PATIENCE);
        List<DeadLetter> letters = sinks.deadLetters(entry).stream()
                .filter(letter -> composite == null || letter.mark().id().equals(composite))
                .toList();
        if (composite != null && letters.isEmpty()) {
            throw ApiException.notFound("the sink '" + name + "' has no dead letter '" + composite + "'");
        }
        Follower.await(sinks.turn(letters, phase), PATIENCE);
        return new Affected(letters.size());
    }

    /** Sorts as text in the order of history. */
    private static String placeOf(DeadLetter letter) {
        Position at = letter.mark().position();
        return "%016x%016x%08x%s"
                .formatted(at.epoch(), at.offset(), at.index(), letter.mark().id());
    }
}
