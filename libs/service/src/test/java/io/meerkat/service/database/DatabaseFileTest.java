package io.meerkat.service.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import io.meerkat.host.CannotStartException;
import io.meerkat.service.testing.H2Files;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVStore;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;

class DatabaseFileTest {
    private static final List<Schema> BARN = List.of(new Schema("barn"));

    @TempDir
    Path folder;

    private static void withDatabase(Path folder, List<Schema> schemas, Consumer<JdbcTemplate> work) {
        try (var file = DatabaseFile.in(folder);
                var source = file.open(schemas)) {
            work.accept(new JdbcTemplate(source));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> tallies(JdbcTemplate jdbc) {
        return jdbc.queryForList("select name from barn_tally", String.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDurableWriteIsInTheFileThatACrashWouldLeave(boolean nested, @TempDir Path crashed) {
        withDatabase(folder, BARN, jdbc -> {
            jdbc.execute("set write_delay 3600000");
            var database = new Database(jdbc.getDataSource());
            Runnable write =
                    () -> database.writeDurably(() -> jdbc.update("insert into barn_tally values ('hens', 1)"));
            if (nested) {
                database.write(write);
            } else {
                write.run();
            }
            try {
                Files.copy(folder.resolve("meerkat.mv.db"), crashed.resolve("meerkat.mv.db"));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });

        withDatabase(crashed, BARN, jdbc -> assertThat(tallies(jdbc)).containsExactly("hens"));
    }

    @Test
    void aFlushWaitsForAWriteThatTheBackgroundWriterHasTaken() {
        withDatabase(folder, BARN, jdbc -> {
            jdbc.execute("set write_delay 3600000");
            jdbc.execute("create table bulk as select x, repeat(x, 200) from system_range(1, 1)");
            var database = new Database(jdbc.getDataSource());
            MVStore store = jdbc.execute((ConnectionCallback<MVStore>) DatabaseFileTest::storeOf);
            for (int round = 0; round < 20; round++) {
                database.flush();
                jdbc.update("insert into bulk select x, repeat(x, 200) from system_range(1, 500)");
                long written = store.getFileStore().getWriteCount();

                store.tryCommit();
                database.flush();

                assertThat(store.getFileStore().getWriteCount()).isGreaterThan(written);
            }
        });
    }

    @Test
    void aSchemaIsAddedBesideOthersEvenAfterAMigrationWasCutShort() throws IOException {
        withDatabase(folder, BARN, jdbc -> jdbc.update("insert into barn_tally values ('hens', 1)"));
        Files.writeString(folder.resolve("meerkat-migrating.mv.db"), "half written");

        withDatabase(folder, List.of(new Schema("field"), new Schema("barn")), jdbc -> {
            assertThat(tallies(jdbc)).containsExactly("hens");
            assertThat(jdbc.queryForList("select * from field_plot")).isEmpty();
        });
    }

    @Test
    void aDatabaseFromALaterReleaseIsRefused() {
        withDatabase(folder, BARN, jdbc -> jdbc.update("""
                insert into "barn_schema_history" values (9, '2', 'later', 'SQL', 'V2__later.sql', 1, 'SA', now(), 1, true)
                """));

        assertThatThrownBy(() -> withDatabase(folder, BARN, jdbc -> {}))
                .isInstanceOf(CannotStartException.class)
                .hasMessageContainingAll("later release", "barn tables have version 2");
    }

    static Stream<Named<UnaryOperator<byte[]>>> damage() {
        return Stream.of(
                named(
                        "its first 8 KB zeroed",
                        bytes -> ByteBuffer.wrap(bytes.clone())
                                .put(new byte[8192])
                                .array()),
                named("all zeroed", bytes -> new byte[bytes.length]),
                named("garbage", bytes -> "not a database".repeat(1000).getBytes(UTF_8)),
                named("empty", bytes -> new byte[0]),
                named("cut inside its header", bytes -> Arrays.copyOf(bytes, 100)),
                named("cut after its header", bytes -> Arrays.copyOf(bytes, 8192)),
                named("cut in half", bytes -> Arrays.copyOf(bytes, bytes.length / 2)),
                named("a row overwritten", bytes -> H2Files.withRowOverwritten(bytes, "hen 0100")));
    }

    @ParameterizedTest
    @MethodSource("damage")
    void aDamagedFileIsKeptAndAnEmptyOneTakesItsPlace(UnaryOperator<byte[]> damage) throws IOException {
        withDatabase(folder, BARN, DatabaseFileTest::addManyHens);
        Path database = folder.resolve("meerkat.mv.db");
        Files.write(database, damage.apply(Files.readAllBytes(database)));
        Files.writeString(folder.resolve("meerkat.mv.db.damaged-1"), "from an earlier time");

        withDatabase(folder, BARN, jdbc -> assertThat(tallies(jdbc)).isEmpty());

        assertThat(folder.resolve("meerkat.mv.db.damaged-1")).hasContent("from an earlier time");
        try (var file = DatabaseFile.in(folder)) {
            assertThat(file.beingRebuiltFrom().orElseThrow().file()).exists().hasFileName("meerkat.mv.db.damaged-2");
            file.rebuilt();
            assertThat(file.beingRebuiltFrom()).isEmpty();
        }
    }

    @Test
    void damageThatIsMetOnlyAfterTheStartIsSetAsideAtTheStop() throws IOException {
        withDatabase(folder, BARN, DatabaseFileTest::addManyHens);
        H2Files.overwriteRow(folder, "hen 4000");

        withDatabase(
                folder, BARN, jdbc -> assertThatThrownBy(() -> tallies(jdbc)).matches(Damage::isShownBy));

        assertThat(folder.resolve("meerkat.mv.db.damaged-1")).exists();
        withDatabase(folder, BARN, jdbc -> assertThat(tallies(jdbc)).isEmpty());
    }

    @Test
    void whatACrashLeftOpensAtAnEarlierStateOrEmptyWhereverItIsCut(@TempDir Path crashed) {
        withDatabase(folder, BARN, jdbc -> {
            var database = new Database(jdbc.getDataSource());
            database.writeDurably(() -> jdbc.update("insert into barn_tally values ('hens', 1)"));
            try {
                byte[] whole = Files.readAllBytes(folder.resolve("meerkat.mv.db"));
                for (int length = 8192; length < whole.length; length += 4096) {
                    Files.write(crashed.resolve("meerkat.mv.db"), Arrays.copyOf(whole, length));
                    withDatabase(crashed, BARN, cut -> assertThat(tallies(cut)).isSubsetOf("hens"));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    @Test
    void aFileThatAnotherProgramHasOpenIsRefusedAndLeftAlone() throws IOException {
        withDatabase(folder, BARN, jdbc -> jdbc.update("insert into barn_tally values ('hens', 1)"));

        try (var other = FileChannel.open(folder.resolve("meerkat.mv.db"), StandardOpenOption.WRITE)) {
            other.lock();
            assertThatThrownBy(() -> withDatabase(folder, BARN, jdbc -> {}))
                    .isInstanceOf(CannotStartException.class)
                    .hasMessageContaining("locked");
        }

        withDatabase(folder, BARN, jdbc -> assertThat(tallies(jdbc)).containsExactly("hens"));
    }

    @Test
    void aFileOfALaterFormatOfH2IsRefusedAndLeftAlone() throws IOException {
        String header = "H:2,blockSize:1000,created:1,format:9";
        int checksum = DataUtils.getFletcher32(header.getBytes(UTF_8), 0, header.length());
        byte[] block =
                Arrays.copyOf((header + ",fletcher:" + Integer.toHexString(checksum) + "\n").getBytes(UTF_8), 4096);
        byte[] later = ByteBuffer.allocate(8192).put(block).put(block).array();
        Path file = Files.write(folder.resolve("meerkat.mv.db"), later);

        assertThatThrownBy(() -> withDatabase(folder, BARN, jdbc -> {}))
                .isInstanceOf(CannotStartException.class)
                .hasMessageContaining("a format that this release of Meerkat cannot read");
        assertThat(file).hasBinaryContent(later);
    }

    private static void addManyHens(JdbcTemplate jdbc) {
        jdbc.update("insert into barn_tally select 'hen ' || lpad(x, 4, '0'), x from system_range(1, 5000)");
    }

    @Test
    void aFolderHasOneOwner() {
        withDatabase(
                folder,
                BARN,
                jdbc -> assertThatThrownBy(() -> DatabaseFile.in(folder))
                        .hasMessageContaining("another Meerkat process"));
    }

    @Test
    void anInterruptedThreadDoesNotCloseTheDatabaseForOthers() {
        withDatabase(folder.resolve("a folder with spaces"), BARN, jdbc -> {
            jdbc.execute((org.springframework.jdbc.core.StatementCallback<Boolean>) statement -> {
                statement.execute("insert into barn_tally values ('hens', 1)");
                Thread.currentThread().interrupt();
                statement.execute("checkpoint sync");
                return Thread.interrupted();
            });

            jdbc.execute("insert into barn_tally values ('pigs', 1); checkpoint sync");
            assertThat(tallies(jdbc)).containsExactly("hens", "pigs");
        });
    }

    /** No SQL makes the background writer take a commit at a chosen moment, so the test reaches into H2. */
    private static MVStore storeOf(Connection connection) throws SQLException {
        var session = (SessionLocal) connection.unwrap(JdbcConnection.class).getSession();
        return session.getDatabase().getStore().getMvStore();
    }

    @Test
    void aWriteThatFailsInTheBackgroundClosesThePoolBeforeAnyQueryMeetsIt() throws Exception {
        try (var file = DatabaseFile.in(folder);
                var pool = file.open(BARN)) {
            var jdbc = new JdbcTemplate(pool);
            var database = new Database(pool);
            database.writeDurably(() -> jdbc.update("insert into barn_tally values ('hens', 1)"));
            MVStore store = jdbc.execute((ConnectionCallback<MVStore>) DatabaseFileTest::storeOf);
            var full = DataUtils.newMVStoreException(DataUtils.ERROR_WRITING_FAILED, "No space left on device");

            assertThatThrownBy(() -> store.panic(full)).isSameAs(full);

            var reopening = new Reopening(file, pool);
            assertThat(reopening.failure()).get().asString().contains("No space left on device");
            assertThatThrownBy(database::flush).hasCauseInstanceOf(DatabaseClosedException.class);
            assertThat(reopening.attempt()).isTrue();
            assertThat(tallies(jdbc)).containsExactly("hens");
        }
    }
}
