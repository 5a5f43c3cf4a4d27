package io.meerkat.system.releases;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.testing.TestBroker;
import io.meerkat.connectors.testing.Target;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Tool;
import io.meerkat.system.releases.Sequel.With;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.util.FileSystemUtils;

/** What any release has stored opens, whole, in this one. If this fails, mend the reader and leave the files alone. */
public abstract class EarlierReleases {
    private static final Path PROJECT = Path.of(System.getProperty("meerkat.root"));

    static final Path FOLDER = PROJECT.resolve("verification/system-tests/src/test/releases");
    static final String UP = "up.zip";
    static final String BACKUP = "up.backup";
    static final String SERVICES = "services.zip";

    private static final List<Service> ALL = List.of(Service.values());

    private final Supplier<TestBroker> broker;

    @TempDir
    Path folder;

    protected EarlierReleases(Supplier<TestBroker> broker) {
        this.broker = broker;
    }

    static Stream<String> releases() {
        return Stream.of(FOLDER.toFile().list((parent, name) -> !name.startsWith(".")))
                .sorted();
    }

    /** Each has its own, so that all can share a broker. */
    static String siteOf(String release) {
        return "release-" + release;
    }

    @ParameterizedTest
    @MethodSource("releases")
    void theFolderOfUp(String release) throws IOException {
        Zips.unpack(FOLDER.resolve(release).resolve(UP), folder);

        goesOn(Set.of(With.LOG), site -> site.start(ALL, folder.resolve("data")));
    }

    /** A whole log could hide a snapshot or a database that was passed over, by building it again. */
    @ParameterizedTest
    @MethodSource("releases")
    void theFolderOfUpWithoutItsLog(String release) throws IOException {
        Zips.unpack(FOLDER.resolve(release).resolve(UP), folder);
        assertThat(FileSystemUtils.deleteRecursively(folder.resolve("data/bus")))
                .isTrue();

        goesOn(Set.of(), site -> site.start(ALL, folder.resolve("data")));
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aBackup(String release) throws IOException {
        Zips.unpack(FOLDER.resolve(release).resolve(UP), folder);
        Path backup = FOLDER.resolve(release).resolve(BACKUP);

        goesOn(Set.of(), site -> site.start(ALL, folder.resolve("empty"), "--meerkat.restore=" + backup));
    }

    @ParameterizedTest
    @MethodSource("releases")
    void theFoldersOfFiveServicesAndTheirStreams(String release) throws Exception {
        Zips.unpack(FOLDER.resolve(release).resolve(SERVICES), folder);
        TestBroker rabbit = broker.get();
        Streams.restore(rabbit, folder.resolve("streams"));

        goesOn(
                Set.of(With.LOG, With.SPOOL),
                site -> ALL.forEach(service -> site.start(
                        List.of(service),
                        folder.resolve(service.toString()),
                        "--meerkat.bus=rabbit",
                        "--meerkat.site=" + siteOf(release),
                        "--spring.rabbitmq.addresses=" + rabbit.address(),
                        "--spring.rabbitmq.username=" + rabbit.username(),
                        "--spring.rabbitmq.password=" + rabbit.password())));
    }

    @Test
    void theirFilesAreNotWrittenOverUnasked() {
        Tool writing = Tool.run(
                PROJECT + "/scripts/write-release-fixtures",
                releases().findFirst().orElseThrow());

        assertThat(writing.status()).isEqualTo(2);
        assertThat(writing.output()).contains("--replace");
    }

    private void goesOn(Set<With> ends, Consumer<Reopened> start) {
        Answers answers = Answers.readFrom(folder);
        try (Target target = Story.target();
                var site = new Reopened(answers.at().plus(Sequel.LATER))) {
            start.accept(site);
            site.awaitReady();
            Sequel.check(site, target, answers, ends);
            if (ends.contains(With.LOG)) {
                site.assertThatEveryBookmarkWasFoundAndEveryMessageRead();
            }
        }
    }
}
