package io.meerkat.formats;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;

/** The ways in which the same text is saved. */
public final class Encodings {
    private Encodings() {}

    public static byte[] any(String text, Random random) {
        String lines = text.replace("\n", List.of("\n", "\r\n", "\r").get(random.nextInt(3)));
        byte[] bytes = switch (random.nextInt(6)) {
            case 0 -> ("\uFEFF" + lines).getBytes(UTF_8);
            case 1 -> ("\uFEFF" + lines).getBytes(UTF_16LE);
            case 2 -> ("\uFEFF" + lines).getBytes(UTF_16BE);
            case 3 -> ("\uFEFF" + lines).getBytes(Charset.forName("UTF-32LE"));
            default -> lines.getBytes(UTF_8);
        };
        return random.nextInt(4) == 0 ? gzip(bytes) : bytes;
    }

    public static byte[] gzip(byte[] bytes) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (GZIPOutputStream zip = new GZIPOutputStream(out)) {
            zip.write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }
}
