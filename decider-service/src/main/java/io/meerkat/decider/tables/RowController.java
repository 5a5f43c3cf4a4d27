package io.meerkat.decider.tables;

import static java.util.Objects.requireNonNull;

import io.meerkat.decider.checks.DryRuns;
import io.meerkat.decider.deciding.Decider;
import io.meerkat.formats.input.Payload;
import io.meerkat.formats.input.RowsFile;
import io.meerkat.formats.text.Csv;
import io.meerkat.formats.text.Text;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.RowChange;
import io.meerkat.model.definition.TableDefinition;
import io.meerkat.model.definition.TableRows;
import io.meerkat.model.event.Fields;
import io.meerkat.model.value.Node;
import io.meerkat.replication.definitions.AppliedChange;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.service.audit.AuditedChange;
import io.meerkat.service.definitions.DefinitionWrites;
import io.meerkat.service.definitions.RegisteredDefinition.StateChange;
import io.meerkat.web.ApiException;
import io.meerkat.web.Body;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The rows of a table. A row's key is in the query, since a key may hold a slash. */
@RestController
@RequestMapping("/api/v1/tables/{name}")
class RowController {
    private static final String IF_MATCH =
            "The table's `ETag` that you last saw. The request is refused if someone else has changed the table since.";
    private static final String CHANGED = "It is in force, and the keys concerned have been judged again.";
    private static final String INVALID = "It is not valid, and nothing has changed.";
    private static final String NO_ROW = "There is no such table or row.";
    private static final String STALE = "`If-Match` is not the current `ETag`.";
    private static final String UNCONFIRMED = "The broker did not confirm it in time. It may still take effect.";

    /**
     * One row of a table.
     *
     * @param key what the table's {@code by} field must be for an event to get this row
     * @param cells by column. An empty cell is left out.
     */
    record RowView(String key, Map<String, @Nullable Object> cells) {}

    /**
     * What to put in a row.
     *
     * @param cells values by column. Null leaves a cell empty.
     */
    record RowCells(Map<String, @Nullable Object> cells) {}

    /**
     * A table after a change of its rows.
     *
     * @param table its name
     * @param version counts up with each change
     * @param rows how many it now has
     * @param columns those that its rows give to events
     * @param change what this did to alarms
     * @param warnings what looks mistaken
     */
    record TableSummary(
            String table, int version, int rows, List<String> columns, StateChange change, List<String> warnings) {}

    private final Definitions definitions;
    private final Decider decider;
    private final DryRuns dryRuns;
    private final DefinitionWrites writes;

    RowController(Definitions definitions, Decider decider, DryRuns dryRuns) {
        this.dryRuns = dryRuns;
        this.definitions = definitions;
        this.decider = decider;
        this.writes = new DefinitionWrites(definitions, Kind.TABLE);
    }

    /**
     * Replace a table's rows by those of a CSV file or workbook. The table is created if there is none. The header names
     * the columns, and one of them must be the table's {@code by}.
     *
     * @param by the column that picks an event's row; by default as before, or {@code source} for a new table
     * @param sheet the name or number of a workbook's sheet; by default the first
     * @param decimal {@code point} or {@code comma}, if the file leaves that in doubt
     * @param encoding if it is not UTF-8 and has no byte-order mark
     * @param dryRun only says what it would do. The {@code warnings} then have what somebody should agree to first.
     */
    @RequestBody(
            description = "The file itself. With curl, send it by `--data-binary`.",
            content =
                    @Content(
                            mediaType = "text/csv",
                            schema = @Schema(implementation = String.class),
                            examples = @ExampleObject(name = "assets", summary = "Three thermometers", value = """
                                source,freezer,product
                                t-1,f1,ice
                                t-2,f2,dairy
                                t-3,f3,dairy
                                """)))
    @ApiResponse(responseCode = "200", description = CHANGED)
    @ApiResponse(responseCode = "400", description = INVALID)
    @ApiResponse(responseCode = "412", description = STALE)
    @ApiResponse(responseCode = "503", description = UNCONFIRMED)
    @PutMapping("/rows")
    ResponseEntity<TableSummary> putRows(
            @PathVariable String name,
            @RequestParam(required = false) @Nullable String by,
            @RequestParam(required = false) @Nullable String sheet,
            @RequestParam(required = false) @Nullable String decimal,
            @RequestParam(required = false) @Nullable String encoding,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @Parameter(description = IF_MATCH) @RequestHeader(name = HttpHeaders.IF_MATCH, required = false) @Nullable
                    String ifMatch,
            Body body)
            throws InterruptedException {
        definitions.follower().awaitLatest(Decider.READ_PATIENCE);
        TableDefinition before = definitions
                .find(Kind.TABLE, name)
                .map(entry -> (TableDefinition) entry.definition())
                .orElse(null);
        Payload file = body.payload(null, 0);
        Charset stated = Text.charsetOf(file.contentType());
        List<String> warnings = new ArrayList<>();
        TableDefinition table = RowsFile.read(
                TableDefinition.toFill(name, by, before),
                new ByteArrayInputStream(file.bytes()),
                new RowsFile.Dialect(sheet, decimal, encoding != null || stated == null ? encoding : stated.name()),
                body.limits().forReaders(),
                warnings::add);
        if (dryRun) {
            AuditedChange.current().withdraw();
            DryRuns.DryRun tried = dryRuns.of(List.of(DefinitionChange.put("", table)));
            warnings.addAll(tried.warnings());
            int version =
                    definitions.find(Kind.TABLE, name).map(Registered::version).orElse(0);
            return ResponseEntity.ok(summary(
                    table, version, requireNonNull(tried.changes().get(0).change()), warnings));
        }
        return answer(definitions.put(table, writes.expectedRevision(name, ifMatch)), warnings);
    }

    /**
     * List a table's rows. They are in order of key.
     *
     * @param search only those with this text in their key or a cell, in any letter case
     */
    @ApiResponse(responseCode = "200", description = "One page.")
    @ApiResponse(responseCode = "404", description = "There is no such table.")
    @GetMapping("/rows")
    Page<RowView> listRows(
            @PathVariable String name, @RequestParam(required = false) @Nullable String search, Paging paging) {
        Registered entry = definitions.get(Kind.TABLE, name);
        TableRows rows = tableOf(entry).rows();
        return paging.slice(search == null ? rows.keys() : rows.keysOfRowsWith(search.strip()), key -> key)
                .map(key -> view(entry, key));
    }

    /** Get a table's rows as a CSV file. It can be changed in a spreadsheet and uploaded again. */
    @ApiResponse(
            responseCode = "200",
            description = "A header, and the rows in order of key.",
            content = @Content(mediaType = Csv.MEDIA_TYPE, schema = @Schema(implementation = String.class)))
    @ApiResponse(responseCode = "404", description = "There is no such table.")
    @GetMapping("/csv")
    void getRowsAsCsv(@PathVariable String name, HttpServletResponse response) throws IOException {
        Registered entry = definitions.get(Kind.TABLE, name);
        TableDefinition table = tableOf(entry);
        List<String> columns = List.copyOf(table.rows().columns());
        Stream<String> rows = table.rows().keys().stream().map(key -> {
            Map<String, @Nullable Object> cells = view(entry, key).cells();
            return csvLine(key, columns.stream().map(cells::get));
        });
        response.setContentType(Csv.MEDIA_TYPE);
        Csv.write(
                Stream.concat(Stream.of(csvLine(table.by().text(), columns.stream())), rows),
                response.getOutputStream());
    }

    /**
     * Get one row. Its {@code ETag} is that of the table.
     *
     * @param key the row's value of the table's {@code by}
     */
    @ApiResponse(responseCode = "200", description = "The row.")
    @ApiResponse(responseCode = "404", description = NO_ROW)
    @GetMapping("/row")
    ResponseEntity<RowView> getRow(@PathVariable String name, @Parameter(example = "t-1") @RequestParam String key) {
        Registered entry = definitions.get(Kind.TABLE, name);
        return ResponseEntity.ok().eTag(DefinitionWrites.tagOf(entry)).body(view(entry, key));
    }

    /**
     * Add one row, or replace it. The table gets a new version.
     *
     * @param key the row's value of the table's {@code by}
     */
    @RequestBody(
            description = "The row's cells.",
            content =
                    @Content(
                            mediaType = "application/json",
                            schema = @Schema(implementation = RowCells.class),
                            examples =
                                    @ExampleObject(
                                            name = "new",
                                            summary = "A fourth freezer",
                                            value = "{\"cells\": {\"freezer\": \"f4\", \"product\": \"ice\"}}")))
    @ApiResponse(responseCode = "200", description = CHANGED)
    @ApiResponse(responseCode = "400", description = INVALID)
    @ApiResponse(responseCode = "404", description = "There is no such table.")
    @ApiResponse(responseCode = "412", description = STALE)
    @ApiResponse(responseCode = "503", description = UNCONFIRMED)
    @PutMapping("/row")
    ResponseEntity<TableSummary> putRow(
            @PathVariable String name,
            @Parameter(example = "t-4") @RequestParam String key,
            @Parameter(description = IF_MATCH) @RequestHeader(name = HttpHeaders.IF_MATCH, required = false) @Nullable
                    String ifMatch,
            Body body) {
        return change(name, new RowChange(key, cellsIn(body), false), ifMatch);
    }

    /**
     * Change some cells of one row. The others stay. To replace a sensor, give the row another key, as in
     * {@code {"cells": {"source": "t-9"}}}.
     *
     * @param key the row's value of the table's {@code by}
     */
    @RequestBody(
            description = "The cells to change.",
            content =
                    @Content(
                            mediaType = "application/json",
                            schema = @Schema(implementation = RowCells.class),
                            examples =
                                    @ExampleObject(
                                            name = "product",
                                            summary = "The freezer now holds dairy",
                                            value = "{\"cells\": {\"product\": \"dairy\"}}")))
    @ApiResponse(responseCode = "200", description = CHANGED)
    @ApiResponse(responseCode = "400", description = INVALID)
    @ApiResponse(responseCode = "404", description = NO_ROW)
    @ApiResponse(responseCode = "412", description = STALE)
    @ApiResponse(responseCode = "503", description = UNCONFIRMED)
    @PostMapping("/row")
    ResponseEntity<TableSummary> editRow(
            @PathVariable String name,
            @Parameter(example = "t-4") @RequestParam String key,
            @Parameter(description = IF_MATCH) @RequestHeader(name = HttpHeaders.IF_MATCH, required = false) @Nullable
                    String ifMatch,
            Body body) {
        return change(name, new RowChange(key, cellsIn(body), true), ifMatch);
    }

    /**
     * Delete one row. A silence rule that expects the table stops waiting for it.
     *
     * @param key the row's value of the table's {@code by}
     */
    @ApiResponse(responseCode = "200", description = CHANGED)
    @ApiResponse(responseCode = "404", description = NO_ROW)
    @ApiResponse(responseCode = "412", description = STALE)
    @ApiResponse(responseCode = "503", description = UNCONFIRMED)
    @DeleteMapping("/row")
    ResponseEntity<TableSummary> deleteRow(
            @PathVariable String name,
            @Parameter(example = "t-4") @RequestParam String key,
            @Parameter(description = IF_MATCH) @RequestHeader(name = HttpHeaders.IF_MATCH, required = false) @Nullable
                    String ifMatch) {
        return change(name, new RowChange(key, null, false), ifMatch);
    }

    private ResponseEntity<TableSummary> change(String name, RowChange row, @Nullable String ifMatch) {
        AppliedChange applied = definitions.changeRow(name, row, writes.expectedRevision(name, ifMatch));
        if (applied.outcome() instanceof Outcome.Missing) {
            throw ApiException.notFound(
                    tableOf(definitions.get(Kind.TABLE, name)).whyNoRow(row.key()));
        }
        return answer(applied, new ArrayList<>());
    }

    private ResponseEntity<TableSummary> answer(AppliedChange applied, List<String> warnings) {
        AuditedChange.current().madeVersion(applied);
        Registered entry = writes.inForceAfter(applied);
        TableDefinition table = tableOf(entry);
        warnings.addAll(decider.inspectAfter(applied, engine -> engine.warnings(applied.outcome())));
        return ResponseEntity.ok()
                .eTag(DefinitionWrites.tagOf(entry))
                .body(summary(table, entry.version(), decider.reportOn(applied), warnings));
    }

    private static TableSummary summary(TableDefinition table, int version, StateChange change, List<String> warnings) {
        return new TableSummary(
                table.name(),
                version,
                table.rows().size(),
                List.copyOf(table.rows().columns()),
                change,
                warnings);
    }

    /** A row that was read from here can be sent back as it is. */
    private static Map<String, @Nullable Object> cellsIn(Body body) {
        Node row = Node.root(body.document());
        body.limits().forReaders().check(row.value());
        if (!row.get("cells").isPresent()) {
            throw row.error("expected the row's values under 'cells', as in {\"cells\": {\"limit\": -20}}");
        }
        return row.allowing("key", "cells").get("cells").object();
    }

    private static String csvLine(String first, Stream<?> rest) {
        return Csv.lineOfValues(Stream.concat(Stream.of(first), rest).toList());
    }

    private static RowView view(Registered entry, String key) {
        TableDefinition table = tableOf(entry);
        Fields cells = table.rows().find(key);
        if (cells == null) {
            throw ApiException.notFound(table.whyNoRow(key));
        }
        return new RowView(key, cells.toMap());
    }

    private static TableDefinition tableOf(Registered entry) {
        return (TableDefinition) entry.definition();
    }
}
