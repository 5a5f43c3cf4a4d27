package io.meerkat.standalone.files;

import static io.meerkat.engine.rule.ValueText.count;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.meerkat.formats.Limits;
import io.meerkat.formats.input.InputDecoder;
import io.meerkat.formats.input.Payload;
import io.meerkat.formats.text.Spill;
import io.meerkat.formats.text.TextFiles;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.model.value.Values;
import io.meerkat.standalone.cli.OutputFormat;
import io.meerkat.standalone.cli.ResultTable;
import io.meerkat.standalone.cli.Terminal;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code meerkat try}. */
@Command(
        name = "try",
        description = "Show the events that an input makes of a file or of one message. No rule runs.",
        footer = {
            "  meerkat try export.csv",
            "  meerkat try -f examples/inputs/tasmota.yaml recording.txt",
            "  meerkat try -f examples/inputs/shelly-gen1.yaml --topic shellies/cellar/sensor/temperature -"
        })
public final class TryCommand implements Runnable {
    private static final int TABLE_ROWS = 20;

    /** With more fields than this, CSV has them all in one column, as a table does. */
    private static final int MAX_COLUMNS = 250;

    /** A message is held to a receiver's default limits. */
    private static final Limits MESSAGE = Limits.DEFAULT;

    private final Terminal terminal;
    private final Set<String> fields = new LinkedHashSet<>();
    private long events;
    private long untimed;

    @Mixin
    private FileOptions options = new FileOptions();

    @Option(
            names = "--topic",
            paramLabel = "T",
            description = "Read each file as one message that has just arrived on this topic.")
    private @Nullable String topic;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "Show only the first N events. Default: " + TABLE_ROWS + ", and all with --json or --csv.")
    private @Nullable Long limit;

    public TryCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        OutputFormat format = options.format();
        long most = requireNonNullElse(limit, format == OutputFormat.TABLE ? TABLE_ROWS : Long.MAX_VALUE);
        if (most < 0) {
            throw new BadInputException("--limit", "expected 0 or more, found " + most);
        }
        FileOptions.Resolved resolved = options.resolveWithOptionalDefinitions(terminal);
        // Nothing is shown until all has been read, so that a bad row leaves no half result.
        try (var shown = new Spill()) {
            resolved.files()
                    .forEach(file -> read(resolved.reader(), file, reading -> {
                        untimed += reading.time() == null ? 1 : 0;
                        if (events++ < most) {
                            if (format == OutputFormat.CSV && fields.size() <= MAX_COLUMNS) {
                                fields.addAll(reading.data().names());
                            }

                            byte[] line = (Json.write(reading.toDocument()) + "\n").getBytes(UTF_8);
                            shown.write(line, 0, line.length);
                        }
                    }));
            show(new BufferedReader(new InputStreamReader(shown.read(0, 8192), UTF_8)).lines(), format);
        }
        terminal.note(count(events, "event") + (events > most ? ", of which the first " + most + " are shown." : "."));
        if (untimed > 0) {
            terminal.note(
                    "Without a time: " + untimed + ". Live, an event takes that of its arrival; for backtest and learn,"
                            + " give the input a time or an interval.");
        }
    }

    private void read(DataFiles reader, Path file, Consumer<Reading> consumer) {
        if (topic == null) {
            reader.read(file, /* needsTimes= */ false, consumer);
            return;
        }
        InputDefinition input = reader.input();
        if (input == null) {
            throw new BadInputException("--topic", "only an input reads a topic, and there is none");
        }
        TextFiles.read(file, in -> new InputDecoder(input, MESSAGE).decode(message(in), consumer))
                .warnings()
                .forEach(warning -> terminal.warn(file + ": " + warning));
    }

    private Payload message(InputStream in) {
        try {
            byte[] bytes = in.readNBytes((int) MESSAGE.inflatedBytes());
            if (in.read() >= 0) {
                throw new BadInputException(
                        "this is too large for one message; leave out --topic to read it as a file");
            }
            return new Payload(bytes, null, topic, System.currentTimeMillis());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void show(Stream<String> lines, OutputFormat format) {
        boolean spread = format == OutputFormat.CSV && fields.size() <= MAX_COLUMNS;
        List<String> headings = new ArrayList<>(List.of("time", "type", "source"));
        headings.addAll(
                spread
                        ? fields.stream()
                                .map(name -> headings.contains(name) ? "data." + name : name)
                                .toList()
                        : List.of("data"));
        var table = new ResultTable(terminal, format, headings.toArray(String[]::new));
        lines.takeWhile(line -> !terminal.isClosed()).forEach(line -> {
            if (format == OutputFormat.JSON) {
                terminal.result(line);
                return;
            }
            Node event = Node.root(Json.parse(line));
            Node data = event.get("data");
            Stream<@Nullable String> values =
                    spread ? fields.stream().map(name -> cellOf(name, data)) : Stream.of(cellOf("data", event));
            table.add(Stream.concat(Stream.of("time", "type", "source").map(name -> cellOf(name, event)), values)
                    .toArray(String[]::new));
        });
        table.flush();
    }

    /**
     * Returns null only for an absent field, and "null" for a null one, so that the table reads back as the same
     * events.
     */
    private static @Nullable String cellOf(String name, Node object) {
        Node value = object.get(name);
        return value.isPresent()
                ? Values.display(value.value())
                : object.object().containsKey(name) ? "null" : null;
    }
}
