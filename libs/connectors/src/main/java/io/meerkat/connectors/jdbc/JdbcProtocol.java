package io.meerkat.connectors.jdbc;

import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.core.Placeholders;
import io.meerkat.connectors.core.Protocol;
import io.meerkat.model.definition.JdbcCall;
import io.meerkat.model.definition.JdbcDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Objects;
import javax.net.ssl.SSLException;

/** Writes rows for sinks. */
public final class JdbcProtocol implements Protocol<JdbcCall, TableRow> {
    private final JdbcConnections connections;

    /** {@code folder} is where H2 files are kept. */
    public JdbcProtocol(Network network, Path folder) {
        this.connections = new JdbcConnections(network, folder);
    }

    @Override
    public Object serverOf(JdbcCall call) {
        return call.database();
    }

    @Override
    public String nameOf(JdbcCall call) {
        JdbcDatabase database = call.database();
        return "the " + (database instanceof JdbcDatabase.Postgres ? "PostgreSQL" : "H2") + " database "
                + database.address();
    }

    @Override
    public TableRow prepare(JdbcCall call, Placeholders values, String idempotencyKey) {
        return new TableRow(call, values.composite());
    }

    @Override
    public Outlet<TableRow> connect(JdbcCall call) throws IOException {
        return new JdbcOutlet(connections, connections.open(call.database()));
    }

    @Override
    public String describe(Throwable failure) {
        return whyNot(failure);
    }

    /** Why there is no connection. A driver's messages quote its settings and the server, so only the code is used. */
    static String whyNot(Throwable failure) {
        String state = stateOf(failure);
        return switch (state) {
            case "28000", "28P01" -> "refused the username or password, or does not let this user in from here";
            case "08004" -> "refused the connection; it may need a password, or have no TLS";
            // The driver gives this for a certificate of another host, with no cause.
            case "08006" -> Causes.unreachable(new SSLException(failure));
            case "3D000", "90146", "90149" -> "does not exist";
            case "90020" -> "is open in another program";
            case "53300" -> "has too many connections";
            case "" -> Causes.unreachable(failure);
            default -> Causes.unreachable(failure) + " (SQL state " + state + ")";
        };
    }

    /** Five letters and digits, or empty. */
    static String stateOf(Throwable failure) {
        return Causes.find(failure, SQLException.class)
                .map(e -> Objects.requireNonNullElse(e.getSQLState(), ""))
                .filter(state -> state.matches("[0-9A-Z]{5}"))
                .orElse("");
    }
}
