package io.meerkat.system.deployment;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The JVM flags of the images, their manifests and the systemd unit, read from where they are set. */
final class Shipped {
    private Shipped() {}

    static Map<String, String> variables(Release release) {
        return Map.of("MALLOC_ARENA_MAX", find(release, "docker/Dockerfile", "MALLOC_ARENA_MAX=(\\d+)"));
    }

    /** A runtime older than the images' passes over those that it lacks. */
    static List<String> flags(Release release, Instance instance) {
        List<String> flags = new ArrayList<>(List.of("-XX:+IgnoreUnrecognizedVMOptions"));
        flags.addAll(List.of(
                find(release, "docker/Dockerfile", "JAVA_TOOL_OPTIONS=\"(.*)\"").split(" ")));
        List<Service> services =
                Stream.of(Service.values()).filter(instance::serves).toList();
        String manifest =
                services.size() > 1 ? "k8s/one-pi/standalone.yaml" : "k8s/parts/services/" + services.get(0) + ".yaml";
        flags.addAll(List.of(find(release, manifest, "value: (-Xmx[^}\\n]+)").split(" ")));
        return flags;
    }

    static List<String> unitFlags(Release release) {
        return List.of(find(release, "systemd/meerkat.service", "(?s)(-Xms.*OutOfMemoryError)")
                .split("[\\s\\\\]+"));
    }

    private static String find(Release release, String file, String pattern) {
        try {
            return Pattern.compile(pattern)
                    .matcher(Files.readString(release.checkout().resolve(file)))
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group(1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
