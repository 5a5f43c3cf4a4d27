package io.meerkat.forwarder.history;

import io.meerkat.messages.HistoryPosition;
import io.meerkat.messages.Message;
import io.meerkat.messages.Position;
import io.meerkat.web.Paging;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A {@link HistoryPosition} as the key in a list's cursor, so that the next page may come from any replica. */
final class Cursors {
    private static final Pattern KEY = Pattern.compile("(-?[0-9]+):(-?[0-9]+):(-?[0-9]+):(.+)", Pattern.DOTALL);

    private Cursors() {}

    static String keyOf(Message.Composite composite) {
        Position at = composite.position();
        return at.epoch() + ":" + at.offset() + ":" + at.index() + ":"
                + composite.event().id();
    }

    static HistoryPosition markOf(@Nullable String key) {
        if (key == null) {
            return HistoryPosition.START;
        }
        Matcher parts = KEY.matcher(key);
        if (!parts.matches()) {
            throw Paging.badCursor();
        }
        try {
            return new HistoryPosition(
                    new Position(
                            Long.parseLong(parts.group(1)),
                            Long.parseLong(parts.group(2)),
                            Integer.parseInt(parts.group(3))),
                    parts.group(4));
        } catch (NumberFormatException e) {
            throw Paging.badCursor();
        }
    }
}
