package io.meerkat.connectors.jdbc;

import io.meerkat.connectors.core.Network;
import io.meerkat.model.definition.Access;
import io.meerkat.model.definition.JdbcDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.CertificateEncodingException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;

/** Opens connections. Meerkat builds every URL and setting itself, so a definition cannot pass options to a driver. */
record JdbcConnections(Network network, Path folder) {
    private static final int TIMEOUT_SECONDS = 10;

    /** Blocks. A driver connects only to the address that was checked. */
    Connection open(JdbcDatabase database) throws IOException {
        Access access = database.access();
        var settings = new Properties();
        settings.setProperty("user", access.username() == null ? "sa" : network.fill(access.username(), "username"));
        // With none at all, PostgreSQL's driver would look for one in the files of this process's user.
        settings.setProperty("password", access.password() == null ? "" : network.fill(access.password(), "password"));
        try {
            if (database instanceof JdbcDatabase.Postgres postgres) {
                settings.setProperty(
                        PinnedSockets.ADDRESS,
                        network.addressOf(postgres.host(), postgres.port()).getHostAddress());
                return postgres(postgres, settings);
            }
            if (database instanceof JdbcDatabase.H2Server server) {
                String address = network.addressOf(server.host(), server.port()).getHostAddress();
                String host = address.contains(":") ? "[" + address + "]" : address;
                settings.setProperty("NETWORK_TIMEOUT", Integer.toString(TIMEOUT_SECONDS * 1000));
                return new org.h2.Driver()
                        .connect("jdbc:h2:tcp://" + host + ":" + server.port() + "/" + server.path(), settings);
            }
            // H2's own log would quote the rows.
            settings.setProperty("TRACE_LEVEL_FILE", "0");
            settings.setProperty("CACHE_SIZE", "2048");
            settings.setProperty("DB_CLOSE_ON_EXIT", "FALSE");
            return new org.h2.Driver().connect("jdbc:h2:file:" + folder.resolve(database.address()), settings);
        } catch (SQLException | CertificateEncodingException e) {
            throw new IOException(e);
        }
    }

    private static Connection postgres(JdbcDatabase.Postgres database, Properties settings)
            throws SQLException, IOException, CertificateEncodingException {
        settings.setProperty("ApplicationName", "meerkat");
        settings.setProperty("connectTimeout", Integer.toString(TIMEOUT_SECONDS));
        settings.setProperty("socketTimeout", Integer.toString(TIMEOUT_SECONDS));
        settings.setProperty("maxResultBuffer", "1M");
        settings.setProperty("gssEncMode", "disable");
        settings.setProperty("socketFactory", PinnedSockets.class.getName());
        // Behind a pooler such as PgBouncer, the next transaction may get a session that lacks a named statement.
        settings.setProperty("prepareThreshold", "0");
        settings.setProperty("sslmode", database.sslMode());
        // The driver's usual one would offer the certificate and key in the home folder.
        settings.setProperty(
                "sslfactory",
                database.access().tls() ? VerifyingSockets.class.getName() : "org.postgresql.ssl.NonValidatingFactory");
        settings.setProperty(
                "sslfactoryarg", VerifyingSockets.argumentFor(database.access().authorities()));
        Connection connection =
                new org.postgresql.Driver().connect("jdbc:postgresql://" + database.address(), settings);
        if (connection == null) {
            throw new IOException("the driver does not take the URL");
        }
        return connection;
    }
}
