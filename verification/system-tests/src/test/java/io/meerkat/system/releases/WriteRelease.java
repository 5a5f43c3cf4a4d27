package io.meerkat.system.releases;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.testing.TestBroker;
import io.meerkat.connectors.testing.Relay;
import io.meerkat.connectors.testing.Target;
import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.OneProcess;
import io.meerkat.system.deployment.Replicas;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** {@code scripts/write-release-fixtures}: has the packaged jars live the {@link Story}, kills them, and keeps what is left. */
public final class WriteRelease {
    private static final Path PROJECT = Path.of(System.getProperty("meerkat.root"));

    /** Each process is given a name, which takes the place of the host's. */
    private static final List<String> OF_THIS_MACHINE = Stream.of(
                    PROJECT.toString(), System.getProperty("user.home"), System.getProperty("java.io.tmpdir"))
            .map(path -> path + "/")
            .toList();

    private final Path draft = PROJECT.resolve("verification/system-tests/target/release-draft");

    private WriteRelease() {}

    /** Takes the release's version. Its earlier files stay until all the new ones are made. */
    public static void main(String[] arguments) throws Exception {
        String version = arguments[0];
        var writer = new WriteRelease();
        FileSystemUtils.deleteRecursively(writer.draft);
        Files.createDirectories(writer.draft);
        Library.write(writer.draft.resolve(Library.FILE));
        writer.writeUp();
        writer.writeServices(EarlierReleases.siteOf(version));
        Path folder = Files.createDirectories(EarlierReleases.FOLDER.resolve(version));
        for (String file :
                List.of(EarlierReleases.UP, EarlierReleases.BACKUP, EarlierReleases.SERVICES, Library.FILE)) {
            Files.move(writer.draft.resolve(file), folder.resolve(file), StandardCopyOption.REPLACE_EXISTING);
            System.out.println(
                    PROJECT.relativize(folder.resolve(file)) + ", " + Files.size(folder.resolve(file)) + " bytes");
        }
    }

    private void writeUp() throws IOException {
        Path folder = Files.createDirectories(draft.resolve("up"));
        try (Target target = Story.target();
                var site = new Site(new OneProcess("release-up", "--meerkat.name=up"))) {
            site.deployment().start(Deployment.OFTEN);
            live(site, target, folder);
            Instance up = site.deployment().first(Service.DECIDER);
            try (var backup = URI.create("http://127.0.0.1:" + up.port() + "/api/v1/backup")
                    .toURL()
                    .openStream()) {
                Files.copy(backup, draft.resolve(EarlierReleases.BACKUP));
            }
            goOnWithoutSaving(site);
            site.deployment().kill();
            FileSystemUtils.copyRecursively(up.dataDir(), folder.resolve("data"));
        }
        Zips.pack(folder, draft.resolve(EarlierReleases.UP), OF_THIS_MACHINE);
    }

    @SuppressWarnings("try") // The relay only has to be there.
    private void writeServices(String name) throws Exception {
        Path folder = Files.createDirectories(draft.resolve("services"));
        var replicas = new Replicas("release-services", TestBroker::start, "--meerkat.site=" + name);
        try (Target target = Story.target();
                var site = new Site(replicas);
                Relay relay = Meters.relayTo(replicas.broker())) {
            replicas.start(Deployment.OFTEN);
            Meters.tell(site::request, replicas.broker(), name);
            live(site, target, folder);
            goOnWithoutSaving(site);
            replicas.broker().stop();
            Story.addToTheSpool(site::request);
            replicas.kill();
            for (Service service : Service.values()) {
                FileSystemUtils.copyRecursively(
                        replicas.named(service + "-1").dataDir(), folder.resolve(service.toString()));
            }
            replicas.broker().restart();
            Streams.copy(replicas.broker(), name, folder.resolve("streams"));
            Meters.addAReadingAndCopy(replicas.broker(), name, folder.resolve("streams"));
        }
        Zips.pack(folder, draft.resolve(EarlierReleases.SERVICES), OF_THIS_MACHINE);
    }

    private static void live(Site site, Target target, Path folder) {
        Deployment deployment = site.deployment();
        Story.tell(site::request, target);
        deployment.awaitSaved(deployment.first(Service.DECIDER).snapshot());
        Path journal = deployment.first(Service.CLUSTERING).dataDir().resolve("clustering/journal");
        deployment.awaitSaved(journal);
        Answers.from(site::request).writeTo(folder);
        assertThat(deployment.output()).doesNotContain(" ERROR ");
    }

    private static void goOnWithoutSaving(Site site) {
        site.deployment().start(Deployment.NEVER);
        Story.addToTheLog(site::request);
    }
}
