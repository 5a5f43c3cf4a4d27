package io.meerkat.standalone.server;

import io.meerkat.model.BadInputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.UnmatchedArgumentException;

/** The options of the commands that serve. */
public final class ServerOptions {
    public static final String PROPERTIES_HELP =
            "Any Spring property may follow, as in --meerkat.security.admin-token=TOKEN.";

    private static final Pattern PROPERTY = Pattern.compile("--([\\w\\[\\]-]+\\.[^=]+)(?:=(.*))?", Pattern.DOTALL);

    @Option(names = "--port", paramLabel = "N", description = "The port to listen on: 8080, or with 0 any free one.")
    private @Nullable Integer port;

    @Option(names = "--data-dir", paramLabel = "D", description = "The folder that holds everything that is stored.")
    private @Nullable Path dataDir;

    /** The Spring properties that these options and the other arguments stand for. Refuses any that is no property. */
    public Map<String, String> properties(CommandLine command, List<String> others) {
        Map<String, String> properties = new LinkedHashMap<>();
        for (String argument : others) {
            Matcher property = PROPERTY.matcher(argument);
            if (property.matches()) {
                if (property.group(2) == null) {
                    throw new BadInputException(argument, "a property needs its value, as in " + argument + "=VALUE");
                }
                set(properties, property.group(1), property.group(2));
            } else {
                throw new UnmatchedArgumentException(command, List.of(argument));
            }
        }
        if (port != null) {
            if (port < 0 || port > 65_535) {
                throw new BadInputException("--port", "must be from 0 to 65535");
            }
            set(properties, "server.port", port.toString());
        }
        if (dataDir != null) {
            if (dataDir.toString().isBlank()) {
                throw new BadInputException("--data-dir", "is empty; name a folder");
            }
            if (Files.isRegularFile(dataDir)) {
                throw new BadInputException("--data-dir", dataDir + " is a file; name a folder");
            }
            set(properties, "meerkat.data-dir", dataDir.toAbsolutePath().toString());
        }
        return properties;
    }

    private static void set(Map<String, String> properties, String name, String value) {
        if (properties.put(name, value) != null) {
            throw new BadInputException(name, "is given twice");
        }
    }
}
