package io.meerkat.receiver.events;

import io.meerkat.formats.Limits;
import io.meerkat.formats.event.BinaryCloudEvent;
import io.meerkat.formats.event.EventDecoder;
import io.meerkat.formats.input.InputDecoder;
import io.meerkat.formats.input.InputReport;
import io.meerkat.host.Host;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Suggestions;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.Reading;
import io.meerkat.receiver.appending.LogAppender;
import io.meerkat.receiver.appending.Submission;
import io.meerkat.receiver.rejections.RejectingInputs;
import io.meerkat.receiver.rejections.Rejection;
import io.meerkat.receiver.rejections.Rejections;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.web.ApiException;
import io.meerkat.web.Body;
import io.meerkat.web.RequestLimits;
import io.meerkat.web.TakesAnyQuery;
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
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1")
class EventController {

    /** No batch may weigh more, so there is no point in reading on. */
    private static final long MOST_MEMORY = 64L << 20;

    private static final Pattern OTHER_CLOUD_EVENTS =
            Pattern.compile("(?i)application/cloudevents(?:-batch)?\\+(?!json).*");

    private final LogAppender appender;
    private final Host host;
    private final Inputs inputs;
    private final Rejections rejections;
    private final RejectingInputs rejecting;
    private final Limits limits;

    EventController(
            LogAppender appender,
            Replica replica,
            Inputs inputs,
            Rejections rejections,
            RejectingInputs rejecting,
            RequestLimits limits) {
        this.appender = appender;
        this.host = replica.host();
        this.inputs = inputs;
        this.rejections = rejections;
        this.rejecting = rejecting;
        this.limits = limits.forReaders().withMemoryAtMost(MOST_MEMORY);
    }

    @TakesAnyQuery
    @PostMapping("/events")
    void postEvents(
            @RequestParam(defaultValue = "true") boolean actions,
            Body body,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        Submission submission = begin(actions, request);
        fill(submission, null, body, request, consumer -> decode(body, request, consumer));
        appender.append(submission);
        new Accepted(submission.size(), List.of()).send(response);
    }

    @TakesAnyQuery
    @PostMapping("/inputs/{name}/events")
    void postThroughInput(
            @PathVariable String name,
            @RequestParam(required = false) @Nullable String topic,
            @RequestParam(defaultValue = "true") boolean actions,
            Body body,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        Submission submission = begin(actions, request);
        InputDefinition input = inputs.get(name);
        InputDecoder decoder = new InputDecoder(input, limits);
        InputReport report = fill(
                submission,
                input,
                body,
                request,
                consumer -> decoder.decode(body.payload(topic, host.wall()), consumer));
        appender.append(submission);
        if (decoder.reads(topic)) {
            rejecting.read(name, submission.size());
        }
        rejections.invalidValues().increment((double) report.invalidValues());
        new Accepted(submission.size(), report.warnings()).send(response);
    }

    /** Returns the number of events. */
    private long decode(Body body, HttpServletRequest request, Consumer<Reading> consumer) {
        Map<String, List<String>> headers = new LinkedHashMap<>();
        Collections.list(request.getHeaderNames())
                .forEach(
                        name -> headers.put(name.toLowerCase(Locale.ROOT), Collections.list(request.getHeaders(name))));
        String contentType = request.getContentType();
        if (BinaryCloudEvent.isSent(headers, contentType)) {
            consumer.accept(BinaryCloudEvent.read(headers, contentType, body.bytes(), limits));
            return 1;
        }
        if (contentType != null && OTHER_CLOUD_EVENTS.matcher(contentType).matches()) {
            throw new ApiException(
                    HttpStatus.UNSUPPORTED_MEDIA_TYPE, "CloudEvents are read in JSON, or in binary mode");
        }
        return EventDecoder.decode(body.stream(), limits, consumer);
    }

    /** A device seldom shows its owner the answer, so a body that is refused for good joins the rejected messages. */
    private <T> T fill(
            Submission submission,
            @Nullable InputDefinition input,
            Body body,
            HttpServletRequest request,
            Function<Consumer<Reading>, T> reader) {
        try {
            // Adding an event costs more than reading it, so a body that is over a limit is refused before any is
            // added.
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
                }
            }
            throw e;
        }
    }

    /** Gateways add parameters of their own, which are passed over. But a misspelt {@code actions} would run a pump. */
    private static Submission begin(boolean actions, HttpServletRequest request) {
        request.getParameterMap().forEach((name, values) -> {
            if (name.equals("actions")) {
                if (values.length > 1 || values[0].isBlank()) {
                    throw new BadInputException(name, "expected true or false, once");
                }
            } else if (name.matches("(?i)(no.?)?actions?")
                    || !Suggestions.hint(name, List.of("actions")).isEmpty()) {
                throw new BadInputException(name, "unknown query parameter; to run no actions, use actions=false");
            }
        });
        return new Submission(actions);
    }
}
