package io.meerkat.model.value;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/**
 * Writes and reads any text exactly. {@code writeUTF} stops at 64 KiB, and UTF-8 would alter a key that holds half a
 * surrogate pair.
 */
public final class StoredText {
    /** A character takes up to three bytes. */
    private static final int PIECE = 20_000;

    private StoredText() {}

    public static void write(DataOutputStream out, String text) throws IOException {
        out.writeInt(text.length());
        for (int from = 0; from < text.length(); from += PIECE) {
            out.writeUTF(text.substring(from, Math.min(text.length(), from + PIECE)));
        }
    }

    public static String read(DataInputStream in) throws IOException {
        StringBuilder text = new StringBuilder();
        for (int left = in.readInt(); left > 0; left -= PIECE) {
            text.append(in.readUTF());
        }
        return text.toString();
    }
}
