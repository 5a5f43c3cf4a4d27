package io.meerkat.standalone.watch;

import io.meerkat.formats.input.EventTable;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.standalone.cli.LogCoverage;
import io.meerkat.standalone.cli.OutputFormat;
import io.meerkat.standalone.cli.ResultTable;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.remote.ApiRequest;
import io.meerkat.standalone.remote.SiteClient;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Consumer;

/** {@code meerkat get readings}. */
final class ReadingsExport {
    private final SiteClient site;
    private final Terminal terminal;
    private final ApiRequest request;
    private final long most;
    private long found;

    /** It prints only the newest readings if there are more than {@code most}. */
    ReadingsExport(SiteClient site, Terminal terminal, ApiRequest request, long most) {
        this.site = site;
        this.terminal = terminal;
        this.request = request;
        this.most = most;
    }

    /** Returns how many readings it found. */
    long print(OutputFormat format) {
        Optional<Node> answer = switch (format) {
            case JSON -> fetch(reading -> terminal.result(Json.write(reading.value())));
            case CSV -> printCsv();
            case TABLE -> printTable();
        };
        if (found > most) {
            terminal.note("These are the newest " + most + " of " + found + ". Use --limit N or --all for more.");
        }
        answer.ifPresent(rest -> LogCoverage.tell(rest.get("log"), terminal));
        return found;
    }

    private Optional<Node> printTable() {
        var table = new ResultTable(terminal, OutputFormat.TABLE, Listing.READINGS.headings(OutputFormat.TABLE));
        Optional<Node> answer = fetch(reading -> Listing.READINGS.add(reading, OutputFormat.TABLE, table));
        table.flush();
        return answer;
    }

    private Optional<Node> printCsv() {
        try (var readings = new EventTable("narrow them with --source or --type, or use --json")) {
            Optional<Node> answer = fetch(readings::add);
            var table = new ResultTable(terminal, OutputFormat.CSV, readings.headings());
            readings.rows().takeWhile(row -> !terminal.isClosed()).forEach(table::add);
            table.flush();
            return answer;
        }
    }

    private Optional<Node> fetch(Consumer<Node> print) {
        Deque<Node> newest = new ArrayDeque<>();
        Optional<Node> answer = site.stream(request, reading -> {
            found++;
            if (most == Long.MAX_VALUE) {
                print.accept(reading);
            } else if (newest.add(reading) && found > most) {
                newest.remove();
            }
            return !terminal.isClosed();
        });
        newest.forEach(print);
        return answer;
    }
}
