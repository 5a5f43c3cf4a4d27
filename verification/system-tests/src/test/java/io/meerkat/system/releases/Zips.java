package io.meerkat.system.releases;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** Folders as single files. */
final class Zips {
    private Zips() {}

    /** Refuses a folder in which any of the texts occurs. */
    static void pack(Path folder, Path zip, List<String> forbidden) throws IOException {
        try (var out = new ZipOutputStream(Files.newOutputStream(zip));
                Stream<Path> tree = Files.walk(folder)) {
            out.setLevel(9);
            for (Path file : tree.filter(Files::isRegularFile).sorted().toList()) {
                assertFreeOf(forbidden, file);
                var entry = new ZipEntry(folder.relativize(file).toString());
                entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
                out.putNextEntry(entry);
                Files.copy(file, out);
            }
        }
    }

    static Path unpack(Path zip, Path folder) throws IOException {
        try (var in = new ZipInputStream(Files.newInputStream(zip))) {
            for (ZipEntry entry; (entry = in.getNextEntry()) != null; ) {
                Path file = folder.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(in, file);
            }
        }
        return folder;
    }

    private static void assertFreeOf(List<String> forbidden, Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        if (file.toString().endsWith(".gz")) {
            try (var in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
                bytes = in.readAllBytes();
            }
        }
        assertThat(forbidden)
                .as("what %s tells of this machine", file)
                .noneMatch(new String(bytes, ISO_8859_1)::contains);
    }
}
