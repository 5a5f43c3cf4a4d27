package io.meerkat.service.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Does to the database in a data folder what a failing card does. No process may have it open. */
public final class H2Files {
    private static final int OVERWRITTEN_BYTES = 64;

    private H2Files() {}

    public static void zeroHeader(Path dataDir) throws IOException {
        try (var file = new RandomAccessFile(dataDir.resolve("meerkat.mv.db").toFile(), "rw")) {
            file.write(new byte[8192]);
        }
    }

    /** Breaks every page in which a column begins like the regular expression. */
    public static void overwriteRow(Path dataDir, String value) throws IOException {
        Path file = dataDir.resolve("meerkat.mv.db");
        Files.write(file, withRowOverwritten(Files.readAllBytes(file), value));
    }

    /** H2 has no checksum of a page's content, so it is the types and lengths before the value that must go. */
    public static byte[] withRowOverwritten(byte[] file, String value) {
        List<MatchResult> places = Pattern.compile(value)
                .matcher(new String(file, ISO_8859_1))
                .results()
                .toList();
        assertThat(places).as("the places of %s", value).isNotEmpty();
        byte[] damaged = file.clone();
        places.forEach(place -> Arrays.fill(damaged, place.start() - OVERWRITTEN_BYTES, place.start(), (byte) 0xFF));
        return damaged;
    }
}
