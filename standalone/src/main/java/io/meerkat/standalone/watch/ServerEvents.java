package io.meerkat.standalone.watch;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads server-sent events. */
final class ServerEvents {
    /** The name is empty for an ordinary event. */
    record Event(@Nullable String id, String name, String data) {}

    private ServerEvents() {}

    /** Null at the end. An event that is cut off is dropped, so that it is asked for again. */
    static @Nullable Event next(BufferedReader in) throws IOException {
        String id = null;
        String name = "";
        List<String> data = new ArrayList<>();
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            if (line.isEmpty() && !data.isEmpty()) {
                return new Event(id, name, String.join("\n", data));
            }
            String[] field = line.split(": ?", 2);
            String value = field.length > 1 ? field[1] : "";
            switch (field[0]) {
                case "id" -> id = value;
                case "event" -> name = value;
                case "data" -> data.add(value);
                default -> {}
            }
        }
        return null;
    }
}
