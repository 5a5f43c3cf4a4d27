package io.meerkat.service.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;

class TablesTest {
    private static final List<Tables.Rows> SHARED =
            List.of(Tables.Rows.of("odd"), new Tables.Rows("barn_tally", "name <> 'own'"));

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private Side donor;
    private Side taker;

    private record Side(JdbcTemplate jdbc, Tables tables) {
        List<Map<String, Object>> oddRows() {
            return jdbc.queryForList("select id, words, rawtohex(bytes), flag, amount from odd order by 1");
        }

        List<String> tallies() {
            return jdbc.queryForList("select name from barn_tally order by 1", String.class);
        }
    }

    @BeforeEach
    void open(@TempDir Path folder) {
        donor = side(folder.resolve("donor"));
        taker = side(folder.resolve("taker"));
        donor.jdbc().update("insert into barn_tally values ('hens', 1)");
        taker.jdbc().update("insert into barn_tally values ('own', 2), ('stale', 3)");
    }

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    private Side side(Path folder) {
        var file = DatabaseFile.in(folder);
        opened.push(file);
        var source = file.open(List.of(new Schema("barn")));
        opened.push(source);
        var jdbc = new JdbcTemplate(source);
        jdbc.execute(
                "create table odd (id bigint primary key, words varchar, bytes varbinary, flag boolean, amount double precision)");
        return new Side(jdbc, new Tables(source, new Database(source)));
    }

    private byte[] copy(Runnable pinned) throws IOException {
        var out = new ByteArrayOutputStream();
        donor.tables().write(SHARED, out, pinned);
        return out.toByteArray();
    }

    private void install(byte[] copy) throws IOException {
        taker.tables().replace(SHARED, new ByteArrayInputStream(copy), () -> {});
    }

    @Test
    void everyValueArrivesAsItWasAndOtherRowsStay() throws IOException {
        var random = new Random(1);
        String insert = "insert into odd values (?, ?, ?, ?, ?)";
        donor.jdbc().update(insert, Long.MIN_VALUE, null, null, null, null);
        donor.jdbc().update(insert, Long.MAX_VALUE, "ж".repeat(100_000), new byte[2 << 20], true, Double.NaN);
        for (int id = 0; id < 250; id++) {
            byte[] bytes = new byte[id];
            random.nextBytes(bytes);
            String words = new String(random.ints(id, 0, 0x10000).toArray(), 0, id);
            donor.jdbc().update(insert, id, words, bytes, id % 2 == 0, Double.longBitsToDouble(random.nextLong()));
        }

        install(copy(() -> {}));

        assertThat(taker.oddRows()).hasSize(252).isEqualTo(donor.oddRows());
        assertThat(taker.tallies()).containsExactly("hens", "own");
    }

    @Test
    void writesAfterThePinNeitherWaitNorShow() throws IOException {
        install(copy(() -> {
            donor.jdbc().update("insert into odd (id) values (1)");
            donor.jdbc().update("update barn_tally set name = 'geese'");
        }));

        assertThat(taker.oddRows()).isEmpty();
        assertThat(taker.tallies()).containsExactly("hens", "own");
        assertThat(donor.tallies()).containsExactly("geese");
    }

    @Test
    void aCopyThatIsCutShortOrOfAnotherReleaseChangesNothing() throws IOException {
        byte[] whole = copy(() -> {});
        for (int length = 0; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> install(cut)).isInstanceOf(IOException.class);
        }
        whole[3]++;
        assertThatThrownBy(() -> install(whole)).hasMessageContaining("later release");
        donor.jdbc().execute("alter table barn_tally add column more integer");
        assertThatThrownBy(() -> install(copy(() -> {}))).hasMessageContaining("barn_tally");

        assertThat(taker.tallies()).containsExactly("own", "stale");
    }
}
