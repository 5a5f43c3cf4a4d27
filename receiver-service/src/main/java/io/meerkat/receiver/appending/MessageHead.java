package io.meerkat.receiver.appending;

import io.meerkat.messages.Stamp;
import io.meerkat.model.value.Json;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;

/** The head of a receiver's message, read without touching its events. The components are those of {@code Spooled}. */
record MessageHead(Stamp stamp, List<String> succeeds, long age) {
    private static final Set<String> KINDS = Set.of("events", "tick", "spooled");

    /** Null for any other message. */
    static @Nullable MessageHead of(byte[] message) {
        try (JsonParser in = Json.MAPPER.createParser(message)) {
            in.nextToken();
            if (!moveTo(in, "kind") || !KINDS.contains(in.getString())) {
                return null;
            }
            boolean spooled = in.getString().equals("spooled");
            if (!moveTo(in, "body") || !moveTo(in, "stamp")) {
                return null;
            }
            Stamp stamp = Json.MAPPER.readValue(in, Stamp.class);
            if (stamp == null || stamp.receiver() == null) {
                return null;
            }
            if (!spooled || !moveTo(in, "succeeds")) {
                return new MessageHead(stamp, List.of(), 0);
            }
            List<String> succeeds = Json.MAPPER.readerForListOf(String.class).readValue(in);
            return new MessageHead(
                    stamp, succeeds == null ? List.of() : succeeds, moveTo(in, "age") ? in.getLongValue() : 0);
        } catch (JacksonException e) {
            return null;
        }
    }

    /** Leaves the parser on the value of a later property of the object that it is in. */
    private static boolean moveTo(JsonParser in, String wanted) {
        for (String name = in.nextName(); name != null; name = in.nextName()) {
            in.nextToken();
            if (name.equals(wanted)) {
                return true;
            }
            in.skipChildren();
        }
        return false;
    }
}
