package io.meerkat.bus.protocol;

import io.meerkat.bus.MessageId;

/** A message at an offset. If it is still there, so is all that came before it, unless retention took that. */
record ReadAnchor(long offset, MessageId stamp) {
    static ReadAnchor of(StoredMessage entry) {
        return new ReadAnchor(entry.offset(), entry.stamp());
    }

    static ReadAnchor parse(String text) {
        String[] parts = text.split("@", -1);
        if (parts.length != 2) {
            throw new IllegalArgumentException("an anchor has two parts, not " + parts.length);
        }
        return new ReadAnchor(Long.parseLong(parts[1]), MessageId.parse(parts[0]));
    }

    String text() {
        return stamp.text() + "@" + offset;
    }
}
