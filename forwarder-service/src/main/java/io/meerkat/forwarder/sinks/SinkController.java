package io.meerkat.forwarder.sinks;

import io.meerkat.messages.DeadLetter;
import io.meerkat.messages.Position;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.AppliedChange;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.replication.following.Follower;
import io.meerkat.service.definitions.DefinitionController;
import io.meerkat.service.definitions.DefinitionExamples;
import io.meerkat.service.definitions.RegisteredDefinition;
import io.meerkat.web.ApiException;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import io.swagger.v3.oas.annotations.links.Link;
import io.swagger.v3.oas.annotations.links.LinkParameter;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.time.Duration;
import java.util.List;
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

/**
 * From its registration on, a sink gets each composite event in order and at least once, by HTTP, MQTT, AMQP,
 * Kafka or JDBC. A sink that is changed keeps its position.
 */
@DefinitionExamples(
        put =
                @ExampleObject(
                        name = "jdbc",
                        summary = "A table in a file",
                        description = "It writes rows to an H2 file in the data folder.",
                        value = """
            rules: [freezer-warm]
            jdbc: {url: "jdbc:h2:./archive", table: alarms}
            """),
        post =
                @ExampleObject(
                        name = "http",
                        summary = "A webhook that is not there",
                        description =
                                "It points `archive` at a URL that answers 404, so that **deliveries** has a failing"
                                        + " sink to show. From its first failure until it is deleted, the site's health names it.",
                        value = """
            name: archive
            rules: [freezer-warm]
            http: {url: "http://127.0.0.1:8080/archive"}
            """),
        deletion = "Its backlog and its dead letters are discarded.")
@RestController
@RequestMapping("/api/v1/sinks")
class SinkController extends DefinitionController {

    /**
     * The dead letters that a request concerned.
     *
     * @param count how many
     */
    record DeadLetterCount(int count) {}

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
    protected RegisteredDefinition afterWrite(AppliedChange applied, RegisteredDefinition answer) {
        follower.requireCaughtUp(PATIENCE);
        Follower.await(sinks.announce(applied), PATIENCE);
        return answer;
    }

    /**
     * Get a sink's lag and last error. It trails the deliveries by up to half a second.
     *
     * <p>The example's sink is {@code blocked} at the first alarm, since its URL answers 404.
     */
    @ApiResponse(
            responseCode = "200",
            description = "How far it has got.",
            links =
                    @Link(
                            name = "skip",
                            operationId = "skipComposite",
                            description = "Give up on the composite event that is failing.",
                            parameters =
                                    @LinkParameter(
                                            name = "composite",
                                            expression = "$response.body#/lastError/compositeId")))
    @ApiResponse(responseCode = "404", description = "There is no sink of that name.")
    @GetMapping("/{name}/status")
    public SinkStatus getSinkStatus(@PathVariable String name) {
        return sinks.status(definitions.get(Kind.SINK, name));
    }

    /**
     * Give up on the composite event that a sink is failing to deliver. It becomes a dead letter, and the sink carries
     * on with the next.
     *
     * @param composite {@code lastError.compositeId} from the sink's status, so ask for that first
     */
    @ApiResponse(responseCode = "200", description = "The sink's status afterwards.")
    @ApiResponse(responseCode = "404", description = "There is no sink of that name.")
    @ApiResponse(responseCode = "409", description = "The sink is not failing at that composite event.")
    @PostMapping("/{name}/skip")
    public SinkStatus skipComposite(@PathVariable String name, @RequestParam String composite) {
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

    /**
     * List the composite events that a sink has set aside. The oldest comes first. They outlast the history's
     * retention.
     */
    @ApiResponse(responseCode = "200", description = "One page.")
    @ApiResponse(responseCode = "404", description = "There is no sink of that name.")
    @GetMapping("/{name}/dead-letters")
    public Page<DeadLetterView> listDeadLetters(@PathVariable String name, Paging paging) {
        return paging.slice(sinks.deadLetters(definitions.get(Kind.SINK, name)), SinkController::sortKey)
                .map(letter -> DeadLetterView.of(letter, sinks.eventOf(letter)));
    }

    /**
     * Send a sink's dead letters again. Each gets one attempt, ahead of the backlog and by the sink's present
     * definition. One that fails stays listed.
     *
     * @param composite the id of the one composite event. Without it, all.
     */
    @ApiResponse(responseCode = "202", description = "How many are to be sent.")
    @ApiResponse(responseCode = "404", description = "There is no sink of that name, or it has no such dead letter.")
    @PostMapping("/{name}/dead-letters/resend")
    @ResponseStatus(HttpStatus.ACCEPTED)
    public DeadLetterCount resendDeadLetters(
            @PathVariable String name, @RequestParam(required = false) @Nullable String composite) {
        return changePhase(name, composite, DeadLetter.Phase.RESENDING);
    }

    /**
     * Discard a sink's dead letters. The sink never gets them.
     *
     * @param composite the id of the one composite event. Without it, all.
     */
    @ApiResponse(responseCode = "200", description = "How many were discarded.")
    @ApiResponse(responseCode = "404", description = "There is no sink of that name, or it has no such dead letter.")
    @DeleteMapping("/{name}/dead-letters")
    public DeadLetterCount discardDeadLetters(
            @PathVariable String name, @RequestParam(required = false) @Nullable String composite) {
        return changePhase(name, composite, DeadLetter.Phase.GONE);
    }

    private DeadLetterCount changePhase(String name, @Nullable String composite, DeadLetter.Phase phase) {
        Registered entry = definitions.get(Kind.SINK, name);
        follower.requireLatest(PATIENCE);
        List<DeadLetter> letters = sinks.deadLetters(entry).stream()
                .filter(letter -> composite == null || letter.mark().id().equals(composite))
                .toList();
        if (composite != null && letters.isEmpty()) {
            throw ApiException.notFound("the sink '" + name + "' has no dead letter '" + composite + "'");
        }
        Follower.await(sinks.turn(letters, phase), PATIENCE);
        return new DeadLetterCount(letters.size());
    }

    /** A text by which dead letters sort in the order of the history. */
    private static String sortKey(DeadLetter letter) {
        Position at = letter.mark().position();
        return "%016x%016x%08x%s"
                .formatted(at.epoch(), at.offset(), at.index(), letter.mark().id());
    }
}
