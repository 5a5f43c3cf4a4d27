package io.meerkat.standalone.cli;

import static io.meerkat.formats.definition.DefinitionFolders.filesOf;
import static io.meerkat.formats.definition.DefinitionFolders.isNamedCases;

import io.meerkat.formats.Limits;
import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.formats.definition.DefinitionPlaces;
import io.meerkat.formats.document.Documents;
import io.meerkat.formats.document.LineIndex;
import io.meerkat.formats.text.Text;
import io.meerkat.formats.text.TextFiles;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the definitions that {@code -f} names: files, folders, or the files that a shell expands {@code dir/*.yaml} to.
 */
public final class DefinitionPaths {
    public static final String HELP = "Definitions: a YAML or JSON file, or a folder of them. May be repeated.";

    private static final long LARGEST_BYTES = 16L << 20;

    private DefinitionPaths() {}

    /** Reads the definitions, passing over the test cases that are kept beside them. */
    public static List<Definition> read(List<Path> paths) {
        return DefinitionFiles.read(filesOf(paths));
    }

    /** Does the same with warnings. From now on, those about one of these definitions name its line. */
    public static List<Definition> read(List<Path> paths, Terminal terminal) {
        var places = new DefinitionPlaces();
        List<Definition> definitions = DefinitionFiles.read(filesOf(paths), terminal::warn, places);
        terminal.locateWarningsBy(places::locate);
        return definitions;
    }

    /** The subfolders whose files only {@code -R} would bring in. */
    public static List<Path> subfoldersPassedOver(List<Path> paths) {
        Set<Path> given =
                paths.stream().map(path -> path.toAbsolutePath().normalize()).collect(Collectors.toSet());
        return paths.stream()
                .filter(Files::isDirectory)
                .flatMap(folder -> filesBelow(folder).stream())
                .filter(file -> !isNamedCases(file)
                        && !given.contains(file.toAbsolutePath().normalize()))
                .flatMap(file -> Stream.ofNullable(file.getParent()))
                .filter(folder -> !given.contains(folder.toAbsolutePath().normalize()))
                .distinct()
                .toList();
    }

    /** A subfolder that cannot be searched, such as lost+found, must not stop a command that does not read it. */
    private static List<Path> filesBelow(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(inner -> Files.isDirectory(inner)
                            && Files.isReadable(inner)
                            && !String.valueOf(inner.getFileName()).startsWith("."))
                    .sorted()
                    .flatMap(inner -> DefinitionFiles.filesUnder(inner).stream())
                    .toList();
        } catch (IOException e) {
            throw TextFiles.unreadable(folder, e);
        }
    }

    /**
     * How many of the first operands belong to {@code -f}. A shell turns {@code -f dir/*.yaml} into one value and further
     * operands, and since events and cases may be YAML or JSON too, only their content tells them apart.
     */
    public static int leadingIn(List<Path> operands) {
        return (int) operands.stream()
                .takeWhile(file -> isNamedCases(file) || holdsDefinitions(file))
                .count();
    }

    private static boolean holdsDefinitions(Path file) {
        // A pipe can be read only once.
        if (!DefinitionFiles.isDocument(file) || !Files.isRegularFile(file)) {
            return false;
        }
        boolean yaml = !file.toString().toLowerCase(Locale.ROOT).endsWith(".json");
        try (InputStream in = Files.newInputStream(file);
                Text text = Text.open(in, Limits.DEFAULT)) {
            if (Files.size(file) > LARGEST_BYTES || (!yaml && !text.head().contains("\"kind\""))) {
                return false;
            }
            return Documents.items(text, Limits.DEFAULT, LineIndex.ofListItems()).stream()
                    .anyMatch(item -> isDefinition(item.value(), yaml));
        } catch (IOException | UncheckedIOException | BadInputException e) {
            // It is read again, and its fault is then reported with its place.
            return yaml;
        }
    }

    /**
     * An event may have a field named kind too. It also has a source or a time, which no definition has but an input.
     */
    private static boolean isDefinition(@Nullable Object item, boolean yaml) {
        if (!(item instanceof Map<?, ?> properties)) {
            return false;
        }
        Object kind = properties.get("kind");
        if (properties.containsKey("time") || properties.containsKey("source")) {
            return Kind.INPUT.spelling().equals(kind) && properties.containsKey("name");
        }
        return (yaml && kind != null)
                || Arrays.stream(Kind.values())
                        .anyMatch(known -> known.spelling().equals(kind));
    }
}
