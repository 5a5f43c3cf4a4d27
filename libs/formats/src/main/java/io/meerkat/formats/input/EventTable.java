package io.meerkat.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.formats.text.Spill;
import io.meerkat.model.BadInputException;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;

/** Collects events for {@link EventCsv}. The columns are known only after the last event, so the events wait in a file. */
public final class EventTable implements AutoCloseable {

    /** Devices that use ids as field names would give a table that nothing can open. */
    private static final int MOST_COLUMNS = 1_000;

    private static final int BUFFER_BYTES = 1 << 16;

    private final Set<String> fields = new LinkedHashSet<>();
    private final Spill held = new Spill();
    private final String advice;
    private long size;

    /** {@code advice} says what to do about too many fields. */
    public EventTable(String advice) {
        this.advice = advice;
    }

    /** Takes an event in its full form. */
    public void add(Node event) {
        fields.addAll(event.get("data").object().keySet());
        if (fields.size() > MOST_COLUMNS) {
            throw new BadInputException("the readings have more than " + MOST_COLUMNS + " different fields; " + advice);
        }
        byte[] line = (Json.write(event.value()) + "\n").getBytes(UTF_8);
        held.write(line, 0, line.length);
        size++;
    }

    public long size() {
        return size;
    }

    public String[] headings() {
        return EventCsv.headings(fields);
    }

    public Stream<String[]> rows() {
        return new BufferedReader(new InputStreamReader(held.read(0, BUFFER_BYTES), UTF_8))
                .lines()
                .map(line -> EventCsv.cells(Node.root(Json.parse(line)), fields));
    }

    @Override
    public void close() {
        held.close();
    }
}
