package io.meerkat.decider.sources;

import io.meerkat.decider.retained.Coverage;
import io.meerkat.decider.retained.LogView;
import io.meerkat.decider.retained.RetainedLog;
import io.meerkat.decider.retained.StreamedAnswer;
import io.meerkat.decider.retained.TimeSpan;
import io.meerkat.decider.retained.Turns;
import io.meerkat.formats.input.EventTable;
import io.meerkat.formats.text.Csv;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Node;
import io.meerkat.web.NewEvent;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.headers.Header;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.json.JsonMapper;

/** Exports the readings that the log still holds. */
@RestController
class ReadingController {
    private static final String COUNT = "Meerkat-Readings";
    private static final String OLDEST = "Meerkat-Log-Oldest";
    private static final String GAPS = "Meerkat-Log-Gaps";

    private final RetainedLog retained;
    private final JsonMapper json;
    private final Turns turns = new Turns(1, "exports run one at a time, and others are still running");

    /**
     * Readings from the log.
     *
     * @param readings in the order of their arrival, each as event JSON that can be posted or backtested
     * @param log how far back it could see
     */
    record ReadingExport(List<NewEvent> readings, Coverage log) {}

    ReadingController(RetainedLog retained, JsonMapper json) {
        this.retained = retained;
        this.json = json;
    }

    /**
     * Export the readings that the log still holds. Each is there once, however often it was sent. The answer has no
     * pages, and is sent as it is found. If it fails half-way, it breaks off after a property {@code error}.
     *
     * @param source only those of this device
     * @param type only those of this type
     * @param since only those that arrived from this time on, or from this long ago
     * @param until only those that arrived up to this time, or up to this long ago
     */
    @ApiResponse(
            responseCode = "200",
            description = "The readings, and how far back the log goes.",
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON_VALUE,
                            schema = @Schema(implementation = ReadingExport.class)))
    @ApiResponse(responseCode = "429", description = "Exports run one at a time, and others are taking too long.")
    @GetMapping("/api/v1/readings")
    void exportReadings(
            @Parameter(example = "freezer-1") @RequestParam(defaultValue = "") String source,
            @RequestParam(defaultValue = "") String type,
            @Parameter(example = "7d") @RequestParam(defaultValue = "") String since,
            @RequestParam(defaultValue = "") String until,
            HttpServletResponse response)
            throws InterruptedException {
        TimeSpan span = retained.span(since, until);
        try (Turns.Turn unused = turns.take();
                LogView log = retained.open(span)) {
            StreamedAnswer.send(response, json, "readings", answer -> {
                log.whileReading(answer::keepAlive);
                new ReadingQuery(source, type).forEach(log, log.asked(), event -> answer.add(documentOf(event)));
                return Map.of("log", log.coverage());
            });
        }
    }

    /**
     * Export the readings that the log still holds, as CSV. A spreadsheet opens the file, and Meerkat reads it back. The
     * answer begins once all the readings have been found.
     *
     * @param source only those of this device
     * @param type only those of this type
     * @param since only those that arrived from this time on, or from this long ago
     * @param until only those that arrived up to this time, or up to this long ago
     */
    @ApiResponse(
            responseCode = "200",
            description = "The readings, in the order of their arrival.",
            headers = {
                @Header(name = COUNT, description = "How many readings it has.", schema = @Schema(type = "integer")),
                @Header(
                        name = OLDEST,
                        description = "How far back the log goes.",
                        schema = @Schema(type = "string", format = "date-time")),
                @Header(
                        name = GAPS,
                        description = "How many gaps the log has in that period.",
                        schema = @Schema(type = "integer"))
            },
            content = @Content(mediaType = Csv.MEDIA_TYPE, schema = @Schema(implementation = String.class)))
    @ApiResponse(responseCode = "429", description = "Exports run one at a time, and others are taking too long.")
    @GetMapping("/api/v1/readings/csv")
    void exportReadingsAsCsv(
            @Parameter(example = "freezer-1") @RequestParam(defaultValue = "") String source,
            @RequestParam(defaultValue = "") String type,
            @Parameter(example = "7d") @RequestParam(defaultValue = "") String since,
            @RequestParam(defaultValue = "") String until,
            HttpServletResponse response)
            throws InterruptedException, IOException {
        TimeSpan span = retained.span(since, until);
        try (Turns.Turn unused = turns.take();
                LogView log = retained.open(span);
                var table = new EventTable("narrow them by source or type, or export them as JSON")) {
            new ReadingQuery(source, type).forEach(log, log.asked(), event -> table.add(Node.root(documentOf(event))));
            Coverage coverage = log.coverage();
            response.setContentType(Csv.MEDIA_TYPE);
            response.setHeader(COUNT, Long.toString(table.size()));
            response.setHeader(OLDEST, coverage.oldest().toString());
            response.setIntHeader(GAPS, coverage.gaps().size());
            Stream<String[]> rows = Stream.concat(Stream.<String[]>of(table.headings()), table.rows());
            Csv.write(rows.map(cells -> Csv.line(List.of(cells))), response.getOutputStream());
        }
    }

    private static Object documentOf(Event event) {
        return new Reading(event.id(), event.type(), event.source(), event.time(), event.data()).toDocument();
    }
}
