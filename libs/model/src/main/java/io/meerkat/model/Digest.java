package io.meerkat.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Derives an id from parts, so that every replica derives the same one. */
public final class Digest {
    private static final int BUFFER_BYTES = 256;

    private final MessageDigest sha;

    /** Collects the parts, because they are small and each update of the hash has a fixed cost. */
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);

    public Digest() {
        try {
            sha = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java runtime has SHA-256", e);
        }
    }

    public Digest add(long number) {
        if (buffer.remaining() < Long.BYTES) {
            drain();
        }
        buffer.putLong(number);
        return this;
    }

    /** The length goes in first, so that "ab", "c" and "a", "bc" differ. */
    public Digest add(String text) {
        return add(text.length()).append(text.getBytes(UTF_8));
    }

    public Digest add(byte[] bytes) {
        return add(bytes.length).append(bytes);
    }

    /** 128 bits as 32 hexadecimal digits. */
    public String toId() {
        return HexFormat.of().formatHex(drain().digest(), 0, 16);
    }

    public long toLong() {
        return ByteBuffer.wrap(drain().digest()).getLong();
    }

    private Digest append(byte[] bytes) {
        if (bytes.length <= buffer.remaining()) {
            buffer.put(bytes);
        } else {
            drain().update(bytes);
        }
        return this;
    }

    private MessageDigest drain() {
        sha.update(buffer.array(), 0, buffer.position());
        buffer.clear();
        return sha;
    }
}
