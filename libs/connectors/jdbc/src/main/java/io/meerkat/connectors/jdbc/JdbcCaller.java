package io.meerkat.connectors.jdbc;

import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.MessageSender;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.core.Placeholders;
import io.meerkat.connectors.core.QueuedCaller;
import io.meerkat.model.definition.JdbcCall;
import io.meerkat.model.definition.JdbcDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import javax.net.ssl.SSLException;

/** Writes rows for sinks. */
public final class JdbcCaller extends QueuedCaller<JdbcCall, TableRow> {
    private final JdbcConnections connections;

    /** {@code folder} is where H2 files are kept. */
    public JdbcCaller(Network network, Path folder, Duration idleTimeout) {
        super(JdbcCall.class, network, idleTimeout);
        this.connections = new JdbcConnections(network, folder);
    }

    @Override
    protected Object serverOf(JdbcCall call) {
        return call.database();
    }

    @Override
    protected String nameOf(JdbcCall call) {
        JdbcDatabase database = call.database();
        return "the " + (database instanceof JdbcDatabase.Postgres ? "PostgreSQL" : "H2") + " database "
                + database.address();
    }

    @Override
    protected TableRow prepare(JdbcCall call, Placeholders values, String idempotencyKey) {
        return new TableRow(call, values.composite());
    }

    @Override
    protected MessageSender<TableRow> connect(JdbcCall call) throws IOException {
        return new JdbcSender(connections, connections.open(call.database()));
    }

    @Override
    protected String describe(Throwable failure) {
        return describeFailure(failure);
    }

    /**
     * Says why there is no connection. A driver's messages quote its settings and the server, so only the code is used.
     */
    static String describeFailure(Throwable failure) {
        String state = stateOf(failure);
        return switch (state) {
            case "28000", "28P01" -> "refused the username or password, or does not let this user in from here";
            case "08004" -> "refused the connection; it may need a password, or have no TLS";
            // The driver gives this for a certificate of another host, with no cause.
            case "08006" -> Causes.describe(new SSLException(failure));
            case "3D000", "90146", "90149" -> "does not exist";
            case "90020" -> "is open in another program";
            case "42501" -> "does not let this user in; GRANT CONNECT on the database";
            case "08P01" ->
                "refused the login; if it is behind PgBouncer, check the username, password and database there";
            case "53300" -> "has too many connections";
            case "" -> Causes.describe(failure);
            default -> Causes.describe(failure) + " (SQL state " + state + ")";
        };
    }

    /** Returns the SQL state, which is five letters and digits, or empty text if there is none. */
    static String stateOf(Throwable failure) {
        return Causes.find(failure, SQLException.class)
                .map(e -> Objects.requireNonNullElse(e.getSQLState(), ""))
                .filter(state -> state.matches("[0-9A-Z]{5}"))
                .orElse("");
    }
}
