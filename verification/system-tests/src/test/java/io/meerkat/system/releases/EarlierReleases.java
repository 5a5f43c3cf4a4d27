package io.meerkat.system.releases;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.testing.TestBroker;
import io.meerkat.connectors.testing.Relay;
import io.meerkat.connectors.testing.Target;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import io.meerkat.system.deployment.Tool;
import io.meerkat.system.releases.Sequel.With;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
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
import tools.jackson.databind.JsonNode;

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
        Streams.restore(broker.get(), folder.resolve("streams"));

        Set<With> ends =
                Meters.isIn(folder.resolve("streams")) ? EnumSet.allOf(With.class) : Set.of(With.LOG, With.SPOOL);
        goesOn(ends, site -> startApart(site, siteOf(release)));
    }

    static Stream<Path> snapshotsOfTheLibrary() {
        return releases()
                .map(release -> FOLDER.resolve(release).resolve(Library.FILE))
                .filter(Files::exists);
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("snapshotsOfTheLibrary")
    void aSnapshotOfTheLibrary(Path file) throws IOException {
        Library.check(file);
    }

    /** One process keeps one set of definitions and five keep five, so each of these restores changes their shape. */
    @ParameterizedTest
    @MethodSource("releases")
    @SuppressWarnings("try") // The target only has to be there for the calls that the sites make.
    void definitionsGoByBackupFromOneProcessToFiveAndBack(String release) throws IOException {
        Zips.unpack(FOLDER.resolve(release).resolve(UP), folder);
        Instant now = Answers.readFrom(folder).at();
        Path ofOne = folder.resolve("one.backup");
        Path ofFive = folder.resolve("five.backup");
        try (Target target = Story.target()) {
            List<JsonNode> definitions;
            try (var one = new Reopened(now)) {
                one.start(ALL, folder.resolve("data"));
                definitions = definitionsOf(one);
                one.backUp(ofOne);
            }
            try (var five = new Reopened(now.plusSeconds(600))) {
                startApart(five, siteOf(release) + "-restored", "--meerkat.restore=" + ofOne);
                assertThat(definitionsOf(five)).isEqualTo(definitions);
                five.backUp(ofFive);
            }
            try (var one = new Reopened(now.plusSeconds(1200))) {
                one.start(ALL, folder.resolve("empty"), "--meerkat.restore=" + ofFive);
                assertThat(definitionsOf(one)).isEqualTo(definitions);
            }
        }
    }

    /** Every version that is kept, of every definition. */
    private static List<JsonNode> definitionsOf(Reopened site) {
        site.awaitReady();
        List<JsonNode> versions = new ArrayList<>();
        for (String kind : List.of("/inputs", "/rules", "/actions", "/sinks", "/models")) {
            List<String> names = Site.each("name", site.list(kind));
            assertThat(names).as(kind).isNotEmpty();
            names.forEach(name -> versions.addAll(site.list(kind + "/" + name + "/versions")));
        }
        return versions;
    }

    private void startApart(Reopened site, String name, String... more) {
        TestBroker rabbit = broker.get();
        Stream<String> onTheBroker = Stream.of(
                "--meerkat.bus=rabbit",
                "--meerkat.site=" + name,
                "--spring.rabbitmq.addresses=" + rabbit.address(),
                "--spring.rabbitmq.username=" + rabbit.username(),
                "--spring.rabbitmq.password=" + rabbit.password());
        String[] settings = Stream.concat(onTheBroker, Stream.of(more)).toArray(String[]::new);
        ALL.forEach(service -> site.start(List.of(service), folder.resolve(service.toString()), settings));
    }

    @Test
    void theirFilesAreNotWrittenOverUnasked() {
        Tool writing = Tool.run(
                PROJECT + "/scripts/write-release-fixtures",
                releases().findFirst().orElseThrow());

        assertThat(writing.status()).isEqualTo(2);
        assertThat(writing.output()).contains("--replace");
    }

    @SuppressWarnings("try") // The relay only has to be there.
    private void goesOn(Set<With> ends, Consumer<Reopened> start) throws IOException {
        Answers answers = Answers.readFrom(folder);
        try (Target target = Story.target();
                Relay relay = ends.contains(With.METERS) ? Meters.relayTo(broker.get()) : null;
                var site = new Reopened(answers.at().plus(Sequel.LATER))) {
            start.accept(site);
            site.awaitReady();
            Sequel.check(site, target, answers, ends);
            if (ends.contains(With.LOG)) {
                site.assertThatEveryBookmarkWasFoundAndEveryMessageRead();
                assertThatItsLogCanBeReplayed(site);
            }
        }
    }

    private static void assertThatItsLogCanBeReplayed(Reopened site) {
        JsonNode tried =
                Site.json(site.request("POST", "/backtests", """
since: 30d
definitions: [{kind: rule, name: full, type: level, when: litres >= 1000}]
""").expect(200).text());
        JsonNode export = Site.json(
                site.request("GET", "/readings?source=tank", "").expect(200).text());

        assertThat(tried.requiredAt("/composites/0/key").asString()).isEqualTo("tank");
        assertThat(export.requiredAt("/readings/0/data/litres").asInt()).isEqualTo(1000);
    }
}
