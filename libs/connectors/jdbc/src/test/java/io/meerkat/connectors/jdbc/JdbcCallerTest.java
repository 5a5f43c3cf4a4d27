package io.meerkat.connectors.jdbc;

import static io.meerkat.connectors.testing.Composites.composite;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.connectors.core.CallResult;
import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.CallRouter;
import io.meerkat.connectors.testing.CallFixture;
import io.meerkat.connectors.testing.SilentAddress;
import io.meerkat.connectors.testing.postgres.Postgres;
import io.meerkat.model.value.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

class JdbcCallerTest extends CallFixture {
    private static Postgres postgres;

    private String url = postgres.url();

    @BeforeAll
    static void startServer(@TempDir Path keys) throws Exception {
        postgres = new Postgres(PASSWORD, identity(keys)).start();
    }

    @AfterAll
    static void stopServer() throws IOException {
        postgres.close();
    }

    @Override
    protected CallRouter router(Duration idleTimeout) {
        return new CallRouter(new JdbcCaller(network(), folder, idleTimeout));
    }

    @Override
    protected String protocol() {
        return "jdbc";
    }

    @Override
    protected Map<String, ?> usual() {
        return Map.of("url", url, "username", Postgres.USER, "password", "{secret.RIGHT}");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRowIsStoredOnceAndItsTextStaysText(boolean h2) throws SQLException {
        url = h2 ? "jdbc:h2:./archive" : url;
        String text = "'); drop table alarms; -- é😀 \\u0000 ?";
        event = composite("c1", "dry", text + "\0", 1_700_000_000_123L, Map.of("note", text + "\0"));

        succeed("table", "Alarms");
        succeed("table", "Alarms");
        succeed("table", "a\" (x int); drop table alarms; -- ?");

        try (Connection connection = h2
                ? DriverManager.getConnection("jdbc:h2:" + folder.resolve("archive"), Postgres.USER, PASSWORD)
                : postgres.connect()) {
            JdbcTemplate sql = on(connection);
            Map<String, Object> row = sql.queryForMap("select id, rule, rule_key, state, alarm_id from alarms");
            assertThat(row.values()).containsExactly("c1", "dry", text + "\uFFFD", "matched", null);
            assertThat(sql.queryForObject("select event_time from alarms", OffsetDateTime.class)
                            .toInstant())
                    .hasToString("2023-11-14T22:13:20.123Z");
            assertThat(Json.parse(sql.queryForObject("select data from alarms", String.class)))
                    .isEqualTo(Map.of("note", text + "\uFFFD"));
            assertThat(sql.queryForList("select id from \"a\"\" (x int); drop table alarms; -- ?\"", String.class))
                    .containsExactly("c1");
        }
    }

    @Test
    void itGoesOnAfterTheServerRestarts() throws IOException, SQLException {
        succeed("table", "outage");
        postgres.stop();
        event = composite("c2", "dry", "7");
        until(() -> call("table", "outage").verdict() == Verdict.UNREACHABLE);

        postgres.start();
        succeed("table", "outage");

        assertThat(query("select id from outage order by id")).containsExactly("c1", "c2");
    }

    @Test
    void itGoesOnAfterAnH2ServerRestarts() throws Exception {
        try (var h2 = new H2Server(folder)) {
            url = h2.url();
            succeed();
            h2.stop();
            event = composite("c2", "dry", "7");
            expect(call(), Verdict.UNANSWERED, "ended the connection");

            h2.start();
            succeed();

            try (Connection connection = DriverManager.getConnection(url, Postgres.USER, PASSWORD)) {
                assertThat(on(connection).queryForList("select id from composite_events", String.class))
                        .containsExactlyInAnyOrder("c1", "c2");
            }
        }
    }

    @Test
    void aLockedTableDelaysNoOther() throws SQLException {
        succeed("table", "locked");
        try (Connection other = postgres.connect()) {
            other.setAutoCommit(false);
            on(other).execute("lock table locked");
            CompletableFuture<CallResult> waiting = start("table", "locked");
            until(() -> !query("select mode from pg_locks where not granted").isEmpty());

            succeed("table", "free");

            assertThat(waiting).isNotDone();
            other.commit();
            expect(waiting.join(), Verdict.SUCCEEDED, "stored");
        }
    }

    @Test
    void refusalsAreToldApart() throws SQLException {
        succeed("table", "public.picky");
        try (Connection connection = postgres.connect()) {
            on(connection).execute("alter table picky add check (rule_key <> 'bad'); create table other (x int)");
        }
        event = composite("c2", "dry", "bad");

        assertThat(call("table", "picky").aboutEvent()).isTrue();
        assertThat(call("table", "other").aboutEvent()).isFalse();
        expect(call("table", "other"), Verdict.REJECTED, "42703");
        expect(call("table", "absent.t"), Verdict.REJECTED, "check the schema");
        expect(call("password", "{secret.WRONG}"), Verdict.UNREACHABLE, "username or password");
        expect(call("url", url + "2"), Verdict.UNREACHABLE, "does not exist");
    }

    @Test
    void aUserNeedsOnlyInsertAndIsToldOfTheGrantThatIsMissing() throws SQLException {
        succeed("table", "guarded");
        execute("create user clerk password '" + PASSWORD + "'; revoke create on schema public from public");
        event = composite("c2", "dry", "7");
        expect(call("table", "guarded", "username", "clerk"), Verdict.REJECTED, "GRANT INSERT ON \"guarded\"");
        expect(call("table", "unmade", "username", "clerk"), Verdict.REJECTED, "CREATE on the schema");

        execute("grant insert on guarded to clerk");
        succeed("table", "guarded", "username", "clerk");
        succeed("table", "guarded", "username", "clerk");

        assertThat(query("select id from guarded order by id")).containsExactly("c1", "c2");

        execute("delete from guarded where id = 'c1'; alter table guarded add unique (rule_key)");
        succeed("table", "guarded", "username", "clerk");
        event = composite("c3", "dry", "7");
        assertThat(call("table", "guarded", "username", "clerk").reason()).contains("23505");
    }

    @Test
    void aConflictWithAnotherConstraintIsNoRepeat() throws SQLException {
        succeed("table", "one_per_key");
        execute("alter table one_per_key add unique (rule_key)");
        succeed("table", "one_per_key");
        event = composite("c2", "dry", "7");

        assertThat(call("table", "one_per_key").reason()).contains("23505");
    }

    @Test
    void itWritesThroughPgBouncer() throws IOException, SQLException {
        String pooler = postgres.startPgBouncer();
        for (String pooling : List.of("session", "transaction")) {
            // The driver would name a statement at its fifth use.
            for (int i = 0; i < 12; i++) {
                event = composite(pooling + i, "dry", "7");
                succeed("url", pooler + pooling, "table", "pooled");
            }
        }

        assertThat(query("select id from pooled")).hasSize(24);
        expect(call("url", pooler + "session", "password", "{secret.WRONG}"), Verdict.UNREACHABLE, "password");
    }

    @Test
    void itReachesAHostWithAnUnderscoreWhoseFirstAddressIsDead() throws Exception {
        try (var h2 = new H2Server(folder)) {
            for (String server : List.of(url, h2.url())) {
                try (var silent = new SilentAddress(Integer.parseInt(server.replaceAll(".*//[^:]*:(\\d+)/.*", "$1")))) {
                    resolver = silent.beforeLoopback();
                    succeed("url", server.replaceFirst("//[^:]*", "//farm_db"), "table", "far");
                }
            }
        }
    }

    @Test
    void tlsChecksTheCertificateAndItsHost() throws Exception {
        String verified = url + "?sslmode=verify-full";
        String ca = identity(folder).certificate();

        succeed("url", verified, "ca", ca);
        expect(call("url", verified), Verdict.UNREACHABLE, "TLS handshake");
        expect(call("url", verified.replace("127.0.0.1", "localhost"), "ca", ca), Verdict.UNREACHABLE, "host name");
    }

    @Test
    void anIdleClientEnds() {
        checkThatAnIdleClientEnds();

        until(() -> query("select state from pg_stat_activity where application_name = 'meerkat'")
                .isEmpty());
    }

    private static List<String> query(String sql) throws SQLException {
        try (Connection connection = postgres.connect()) {
            return on(connection).queryForList(sql, String.class);
        }
    }

    private static JdbcTemplate on(Connection connection) {
        return new JdbcTemplate(new SingleConnectionDataSource(connection, true));
    }

    private static void execute(String sql) throws SQLException {
        try (Connection connection = postgres.connect()) {
            on(connection).execute(sql);
        }
    }
}
