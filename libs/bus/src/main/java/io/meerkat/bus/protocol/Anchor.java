package io.meerkat.bus.protocol;

import io.meerkat.bus.MessageId;

/** A message at an offset. If it is still there, so is all that came before it, unless retention took that. */
record Anchor(long offset, MessageId stamp) {
    static Anchor of(StoredMessage entry) {
        return new Anchor(entry.offset(), entry.stamp());
    }

    static Anchor parse(String text) {
        String[] parts = text.split("@", -1);
        if (parts.length != 2) {
            throw new IllegalArgumentException("an anchor has two parts, not " + parts.length);
        }
        return new Anchor(Long.parseLong(parts[1]), MessageId.parse(parts[0]));
    }

    String text() {
        return stamp.text() + "@" + offset;
    }
}
