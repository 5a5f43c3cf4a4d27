package io.meerkat.standalone.cli;

import io.meerkat.formats.Limits;
import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.formats.document.Documents;
import io.meerkat.formats.text.TextFiles;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code -f} names: files, folders, or what a shell made of {@code dir/*.yaml}. */
public final class DefinitionPaths {
    public static final String HELP = "Definitions: a YAML or JSON file, or a folder of them. May be repeated.";

    private static final Pattern DOCUMENT = Pattern.compile("(?i)[^.].*\\.(?:ya?ml|json)");
    private static final Pattern CASES = Pattern.compile("(?i)cases\\.(?:ya?ml|jsonl?)");
    private static final long LARGEST_BYTES = 16L << 20;

    private DefinitionPaths() {}

    /** Reads the definitions, passing over the test cases that are kept beside them. */
    public static List<Definition> read(List<Path> paths) {
        List<Path> files = new ArrayList<>();
        paths.forEach(path -> files.addAll(Files.isDirectory(path) ? filesIn(path) : List.of(path)));
        if (!files.isEmpty() && files.stream().allMatch(DefinitionPaths::isNamedCases)) {
            throw TextFiles.error(files.get(0), "-f takes definitions, and this name is kept for test cases");
        }
        files.removeIf(DefinitionPaths::isNamedCases);
        return DefinitionFiles.read(files);
    }

    public static boolean isNamedCases(Path file) {
        return CASES.matcher(String.valueOf(file.getFileName())).matches();
    }

    /**
     * Whether an argument holds definitions. After {@code -f dir/*.yaml} only the first file follows the option, and
     * since events and cases may be YAML or JSON too, the content has to tell the others apart.
     */
    public static boolean holdsDefinitions(Path file) {
        try {
            // A pipe can be read only once.
            if (!isDocument(file) || !Files.isRegularFile(file) || Files.size(file) > LARGEST_BYTES) {
                return false;
            }
            return Documents.parse(Files.readAllBytes(file), Limits.DEFAULT).stream()
                    .flatMap(document -> document instanceof List<?> list ? list.stream() : Stream.of(document))
                    .anyMatch(DefinitionPaths::isDefinition);
        } catch (IOException | BadInputException e) {
            // Whichever reader gets it next reports the same fault, with its place.
            return false;
        }
    }

    /** An event may have fields named kind and name, but it also has a source or a time, as only an input does. */
    private static boolean isDefinition(@Nullable Object item) {
        if (!(item instanceof Map<?, ?> properties)) {
            return false;
        }
        Object kind = properties.get("kind");
        boolean likeAnEvent = properties.containsKey("time") || properties.containsKey("source");
        return likeAnEvent
                ? Kind.INPUT.spelling().equals(kind)
                : Arrays.stream(Kind.values())
                        .anyMatch(known -> known.spelling().equals(kind));
    }

    private static boolean isDocument(Path file) {
        return DOCUMENT.matcher(String.valueOf(file.getFileName())).matches();
    }

    private static List<Path> filesIn(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            List<Path> files = entries.filter(file -> isDocument(file) && !Files.isDirectory(file))
                    .sorted()
                    .toList();
            if (files.isEmpty()) {
                throw TextFiles.error(folder, "this folder has no .yaml, .yml or .json file");
            }
            return files;
        } catch (IOException | UncheckedIOException e) {
            throw TextFiles.unreadable(folder, e);
        }
    }
}
