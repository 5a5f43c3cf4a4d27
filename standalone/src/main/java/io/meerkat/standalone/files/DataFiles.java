package io.meerkat.standalone.files;

import io.meerkat.formats.input.EventFiles;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.Reading;
import io.meerkat.standalone.cli.Terminal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads files through one input, or as Meerkat's own events if it is null. Every reading has a time. */
record DataFiles(@Nullable InputDefinition input, Terminal terminal) {
    /** Overlapping globs would otherwise count a file's rows twice. */
    List<Path> distinct(List<Path> files) {
        Set<Path> seen = new HashSet<>();
        List<Path> distinct = new ArrayList<>();
        for (Path file : files) {
            if (seen.add(file.toAbsolutePath().normalize())) {
                distinct.add(file);
            } else {
                terminal.warn(file + " is named twice, and is read once");
            }
        }
        return distinct;
    }

    /** Also tells the user what was assumed or passed over. */
    void read(Path file, Consumer<Reading> consumer) {
        EventFiles.read(file, input, consumer).warnings().forEach(warning -> terminal.warn(file + ": " + warning));
    }

    void readAgain(Path file, Consumer<Reading> consumer) {
        EventFiles.read(file, input, consumer);
    }
}
