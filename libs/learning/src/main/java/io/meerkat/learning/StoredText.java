package io.meerkat.learning;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/** Any text, exactly. {@code writeUTF} stops at 64 KiB, and UTF-8 would alter a key that holds half a surrogate pair. */
final class StoredText {
    private StoredText() {}

    static void write(DataOutputStream out, String text) throws IOException {
        out.writeInt(text.length());
        out.writeChars(text);
    }

    static String read(DataInputStream in) throws IOException {
        StringBuilder text = new StringBuilder();
        for (int left = in.readInt(); left > 0; left--) {
            text.append(in.readChar());
        }
        return text.toString();
    }
}
