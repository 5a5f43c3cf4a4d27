package io.meerkat.standalone;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the manual's Markdown pages. */
final class Manual {
    static final Path FOLDER = Call.ROOT.resolve("docs");

    private static final Pattern BLOCK = Pattern.compile("(?ms)^```([^\\n]*)\\n(.*?)^```$");

    /** A fenced block. {@code language} is what follows its opening fence. */
    record Block(String language, String text) {}

    private Manual() {}

    static List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.list(FOLDER)) {
            return files.filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList();
        }
    }

    static String text(Path page) {
        try {
            return Files.readString(page);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<Block> blocks(String page) {
        return BLOCK.matcher(text(FOLDER.resolve(page)))
                .results()
                .map(block -> new Block(block.group(1), block.group(2)))
                .toList();
    }

    static String withoutBlocks(Path page) {
        return BLOCK.matcher(text(page)).replaceAll("");
    }
}
