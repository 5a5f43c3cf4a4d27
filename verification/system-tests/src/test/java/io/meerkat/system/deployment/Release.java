package io.meerkat.system.deployment;

import java.nio.file.Path;
import java.util.List;

/** A checkout whose jars have been built: this one, or another that is measured beside it or upgraded to it. */
public record Release(String name, Path checkout) {
    public static final Release THIS = new Release("This checkout", Deployment.PROJECT);

    private static final String BESIDE = "meerkat.bench.beside";

    /** This one, and then the one whose folder the property {@value #BESIDE} names, if it is set. */
    public static List<Release> measured() {
        String folder = System.getProperty(BESIDE);
        if (folder == null) {
            return List.of(THIS);
        }
        var other = new Release(folder, Path.of(folder).toAbsolutePath());
        if (!other.jar().toFile().isFile()) {
            throw new IllegalArgumentException(BESIDE + " must name a built checkout, but there is no " + other.jar());
        }
        return List.of(THIS, other);
    }

    /** The last release before this one. Throws, and says why, if its jars are not there. */
    public static Release previous() {
        String script =
                THIS.checkout.resolve("scripts/provide-previous-release").toString();
        return new Release(
                "The previous release", Path.of(Tool.run(script, "--find").require()));
    }

    public Path launcher() {
        return checkout.resolve("meerkat");
    }

    /** The one with every service and command. */
    public Path jar() {
        return checkout.resolve("standalone/target/meerkat.jar");
    }

    Path jar(Service service) {
        return checkout.resolve("%1$s-service/target/%1$s-service.jar".formatted(service));
    }

    /** A name for files, which keeps one release's apart from the other's. */
    public String folder(String name) {
        return equals(THIS) ? name : name + "-beside";
    }
}
