package io.meerkat.receiver.events;

import io.meerkat.formats.Limits;
import io.meerkat.formats.event.BinaryCloudEvent;
import io.meerkat.formats.event.EventDecoder;
import io.meerkat.formats.event.LocalEventTimes;
import io.meerkat.formats.input.InputDecoder;
import io.meerkat.formats.input.InputReport;
import io.meerkat.host.Host;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.SiteCalendar;
import io.meerkat.model.event.Reading;
import io.meerkat.receiver.appending.LogAppender;
import io.meerkat.receiver.appending.Previews;
import io.meerkat.receiver.appending.Submission;
import io.meerkat.receiver.arrivals.Arrivals;
import io.meerkat.receiver.rejections.RejectingInputs;
import io.meerkat.receiver.rejections.Rejection;
import io.meerkat.receiver.rejections.Rejections;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.web.ApiException;
import io.meerkat.web.Body;
import io.meerkat.web.NewEvent;
import io.meerkat.web.NotAudited;
import io.meerkat.web.RequestLimits;
import io.meerkat.web.TakesAnyQuery;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1")
class EventController {

    /** The log takes no batch that needs more memory than this, so reading stops there. */
    private static final long MOST_MEMORY = 64L << 20;

    private static final String STORED = "They are on disk, and will be decided once.";
    private static final String BUSY = "Too much is waiting to be stored or decided.";
    private static final String SPOOL_FULL = "The spool is full, or cannot be written.";

    private static final Pattern OTHER_CLOUD_EVENTS =
            Pattern.compile("(?i)application/cloudevents(?:-batch)?\\+(?!json).*");

    private final LogAppender appender;
    private final Previews previews;
    private final Host host;
    private final Inputs inputs;
    private final Rejections rejections;
    private final RejectingInputs rejecting;
    private final Arrivals arrivals;
    private final Limits limits;

    EventController(
            LogAppender appender,
            Previews previews,
            Replica replica,
            Inputs inputs,
            Rejections rejections,
            RejectingInputs rejecting,
            Arrivals arrivals,
            RequestLimits limits) {
        this.appender = appender;
        this.previews = previews;
        this.host = replica.host();
        this.inputs = inputs;
        this.rejections = rejections;
        this.rejecting = rejecting;
        this.arrivals = arrivals;
        this.limits = limits.forReaders().withMemoryAtMost(MOST_MEMORY);
    }

    /**
     * Send events. The body is one event, a list or JSON Lines, each flat or a CloudEvent; or a CloudEvent in binary
     * mode, with {@code ce-} headers. All are accepted, or none. If you get no answer, send again: an event with
     * {@code data} and the same {@code id} counts once.
     *
     * <p>The first example makes {@code freezer-warm} raise two alarms and start two fans.
     */
    @RequestBody(
            content = {
                @Content(
                        mediaType = "application/json",
                        array = @ArraySchema(schema = @Schema(implementation = NewEvent.class)),
                        examples = @ExampleObject(name = "list", summary = "Two freezers are too warm", value = """
            [{"type": "temperature", "source": "freezer-1", "celsius": 9.1},
             {"type": "temperature", "source": "freezer-2", "celsius": 8.4}]
            """)),
                @Content(
                        mediaType = "application/cloudevents+json",
                        schema = @Schema(implementation = NewEvent.class),
                        examples =
                                @ExampleObject(
                                        name = "cloud-event",
                                        summary = "A CloudEvent, which counts once however often it is sent",
                                        value = """
            {"specversion": "1.0", "id": "reading-17", "type": "temperature", "source": "freezer-1",
             "data": {"celsius": 9.6}}
            """))
            })
    @ApiResponse(
            responseCode = "202",
            description = STORED,
            content = @Content(schema = @Schema(implementation = Accepted.class)))
    @ApiResponse(responseCode = "400", description = "An event is not valid, and none was accepted.")
    @ApiResponse(responseCode = "415", description = "The body is a form, or in an encoding that is not supported.")
    @ApiResponse(responseCode = "429", description = BUSY)
    @ApiResponse(responseCode = "503", description = SPOOL_FULL)
    @TakesAnyQuery
    @NotAudited
    @PostMapping("/events")
    void sendEvents(
            @ParameterObject PostOptions options, Body body, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        var submission = new Submission(options.actions());
        SiteCalendar site = inputs.site();
        var local = new LocalEventTimes(site, host.wall());
        readInto(submission, null, body, request, consumer -> decode(body, request, local, consumer));
        List<String> warnings = new ArrayList<>(append(submission, options.upload()));
        warnings.addAll(submission.size() > 0 ? local.warnings() : List.of(InputReport.NO_EVENTS));
        Accepted.of(submission.size(), warnings, site).send(response);
    }

    /**
     * Send data through an input. It may be CSV, JSON, JSON Lines, XML, SenML, a bare value, or lines of topic and
     * payload. All records are accepted, or none.
     *
     * <p>The example's speeds are under the road's threshold, so {@code road-jam} starts a run. Send it twice, and the
     * rule fires.
     *
     * @param topic the topic of a message that is passed on from a broker, which the input's templates can use
     */
    @RequestBody(
            description = TrialController.ANY_FORMAT,
            content =
                    @Content(
                            mediaType = "text/csv",
                            schema = @Schema(implementation = String.class),
                            examples =
                                    @ExampleObject(
                                            name = "csv",
                                            summary = "Two slow readings, with decimal commas",
                                            value = TrialController.ROWS)))
    @ApiResponse(
            responseCode = "202",
            description = STORED,
            content = @Content(schema = @Schema(implementation = Accepted.class)))
    @ApiResponse(responseCode = "400", description = "A record is not valid, and none was accepted.")
    @ApiResponse(responseCode = "404", description = "There is no input of that name.")
    @ApiResponse(responseCode = "429", description = BUSY)
    @ApiResponse(responseCode = "503", description = SPOOL_FULL)
    @TakesAnyQuery
    @NotAudited
    @PostMapping("/inputs/{name}/events")
    void sendThroughInput(
            @PathVariable String name,
            @RequestParam(required = false) @Nullable String topic,
            @ParameterObject PostOptions options,
            Body body,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        var submission = new Submission(options.actions());
        InputDefinition input = inputs.get(name);
        InputDecoder decoder = new InputDecoder(input, limits);
        InputReport report = readInto(
                submission,
                input,
                body,
                request,
                consumer -> decoder.decode(body.payload(topic, host.wall()), consumer));
        List<String> warnings = new ArrayList<>(report.warnings());
        warnings.addAll(append(submission, options.upload()));
        arrivals.addPost(name, submission.readings());
        if (decoder.reads(topic)) {
            rejecting.read(name, submission.size());
        }
        rejections.invalidValues().increment((double) report.invalidValues());
        Accepted.of(submission.size(), warnings, inputs.site()).send(response);
    }

    /** Returns warnings. */
    private List<String> append(Submission submission, boolean upload) {
        List<String> warnings = previews.show(submission, upload);
        appender.append(submission);
        return warnings;
    }

    /** Returns the number of events. */
    private long decode(Body body, HttpServletRequest request, LocalEventTimes local, Consumer<Reading> consumer) {
        Map<String, List<String>> headers = new LinkedHashMap<>();
        for (String name : Collections.list(request.getHeaderNames())) {
            if (BinaryCloudEvent.isAttribute(name)) {
                headers.put(name.toLowerCase(Locale.ROOT), Collections.list(request.getHeaders(name)));
            }
        }
        String contentType = request.getContentType();
        if (BinaryCloudEvent.isSent(headers, contentType)) {
            consumer.accept(BinaryCloudEvent.read(headers, contentType, body.bytes(), limits, local));
            return 1;
        }
        if (contentType != null && OTHER_CLOUD_EVENTS.matcher(contentType).matches()) {
            throw new ApiException(
                    HttpStatus.UNSUPPORTED_MEDIA_TYPE, "CloudEvents are read in JSON, or in binary mode");
        }
        return EventDecoder.decode(body.stream(), limits, local, consumer);
    }

    /** A device seldom shows its owner the answer, so a body that is refused for good joins the rejected messages. */
    private <T> T readInto(
            Submission submission,
            @Nullable InputDefinition input,
            Body body,
            HttpServletRequest request,
            Function<Consumer<Reading>, T> reader) {
        try {
            // Adding an event costs more than reading it, so all are read first, in case the body is over a limit.
            List<Reading> readings = new ArrayList<>();
            T result = reader.apply(body.holding(readings::add));
            readings.forEach(submission::add);
            submission.putInTimeOrder(host.wall());
            return result;
        } catch (BadInputException | ApiException e) {
            if (!(e instanceof ApiException refusal && refusal.status() == HttpStatus.TOO_MANY_REQUESTS)) {
                Rejection rejection = rejections.add(
                        input == null ? null : input.name(),
                        "HTTP from " + request.getRemoteAddr(),
                        String.valueOf(e.getMessage()),
                        body.bytesIfRead());
                if (input != null) {
                    rejecting.rejected(input, rejection);
                    arrivals.addRejectedPost(input.name());
                }
            }
            throw e;
        }
    }
}
