package io.meerkat.formats.definition;

import io.meerkat.formats.text.TextFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells the files of definitions from the test cases that are kept beside them. */
public final class DefinitionFolders {
    private static final Pattern CASES = Pattern.compile("(?i)cases\\.(?:ya?ml|jsonl?)");

    private DefinitionFolders() {}

    /** The files of definitions that these files and folders stand for. Refuses paths that give nothing but cases. */
    public static List<Path> filesOf(List<Path> paths) {
        List<Path> files = new ArrayList<>();
        paths.forEach(path -> files.addAll(Files.isDirectory(path) ? DefinitionFiles.filesIn(path) : List.of(path)));
        if (!files.isEmpty() && files.stream().allMatch(DefinitionFolders::isNamedCases)) {
            throw TextFiles.error(files.get(0), "expected definitions, and this name is kept for test cases");
        }
        files.removeIf(DefinitionFolders::isNamedCases);
        return files;
    }

    /** Puts in place of each folder its files and those of its subfolders. */
    public static List<Path> withSubfolders(List<Path> paths) {
        return paths.stream()
                .flatMap(path -> {
                    List<Path> files = Files.isDirectory(path) ? DefinitionFiles.filesUnder(path) : List.of();
                    // An empty folder is left in, to be refused as one.
                    return files.isEmpty() ? Stream.of(path) : files.stream();
                })
                .toList();
    }

    public static boolean isNamedCases(Path file) {
        return CASES.matcher(String.valueOf(file.getFileName())).matches();
    }
}
