package io.meerkat.model.definition;

import io.meerkat.model.BadInputException;
import io.meerkat.model.call.Urls;
import io.meerkat.model.value.Node;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a database is, and how to log in. A driver's own URL can load classes, run scripts and open any file, so the
 * user's is taken apart here and never reaches the driver.
 */
public sealed interface JdbcDatabase {
    Access access();

    /** For messages. */
    String address();

    /** {@code sslMode} is disable, prefer, require or verify-full. */
    record Postgres(String host, int port, String name, String sslMode, Access access) implements JdbcDatabase {
        private static final Pattern URL =
                Pattern.compile("jdbc:postgresql://([^/?#{]+)/(\\w[\\w.-]{0,62})(?:\\?(.*))?", Pattern.DOTALL);
        private static final Pattern OPTION = Pattern.compile("sslmode=(disable|prefer|require|verify-full)|ssl=true");

        @Override
        public String address() {
            return host + ":" + port + "/" + name;
        }

        private static Postgres read(Node node) {
            Node text = node.get("url");
            Matcher url = match(text, URL, "expected jdbc:postgresql://HOST:PORT/DATABASE, with no placeholder");
            Matcher option = OPTION.matcher(url.group(3) == null ? "sslmode=prefer" : url.group(3));
            if (!option.matches()) {
                throw text.error("its only option is sslmode: disable, prefer, require or verify-full. Give the user,"
                        + " password and certificate as username, password and ca, and the schema in table");
            }
            String mode = option.group(1) == null ? "verify-full" : option.group(1);
            if (!node.get("username").isPresent()) {
                throw node.get("username").error("missing; PostgreSQL needs one");
            }
            Urls.Origin origin = origin(text, url.group(1));
            return new Postgres(
                    origin.host(),
                    origin.portOr(5432),
                    url.group(2),
                    mode,
                    Access.read(node, mode.equals("verify-full"), "end the URL with ?sslmode=verify-full"));
        }
    }

    /** A database of an H2 server, which resolves {@code path} itself. */
    record H2Server(String host, int port, String path, Access access) implements JdbcDatabase {
        private static final Pattern URL = Pattern.compile(
                "jdbc:h2:tcp://([^/?#{;]+)/((?:mem:|[~.]?/)?\\w[\\w.-]{0,63}(?:/\\w[\\w.-]{0,63}){0,15})");

        @Override
        public String address() {
            return host + ":" + port + "/" + path;
        }

        private static H2Server read(Node node) {
            Node text = node.get("url");
            Matcher url = match(text, URL, "expected jdbc:h2:tcp://HOST:PORT/DATABASE, with no option or placeholder");
            Urls.Origin origin = origin(text, url.group(1));
            return new H2Server(origin.host(), origin.portOr(9092), url.group(2), h2Access(node));
        }
    }

    /** A file in the folder that the forwarder keeps for sinks. */
    record H2File(String name, Access access) implements JdbcDatabase {
        private static final Pattern URL = Pattern.compile("jdbc:h2:(?:file:)?(?:\\./)?(\\w[\\w-]{0,63})");

        @Override
        public String address() {
            return name;
        }

        private static H2File read(Node node) {
            String expected = "expected jdbc:h2:./NAME, for a file in the folder sinks of the data folder, or "
                    + "jdbc:h2:tcp://HOST:PORT/DATABASE, with no other path, no mem: and no option";
            return new H2File(match(node.get("url"), URL, expected).group(1), h2Access(node));
        }
    }

    /** Reads a {@code jdbc} object, which may have its user's {@code own} properties beside the database's. */
    static JdbcDatabase read(Node node, String... own) {
        Access.allow(node, own);
        String url = node.get("url").parse(Access::withoutLogin);
        if (url.startsWith("jdbc:postgresql:")) {
            return Postgres.read(node);
        }
        if (url.startsWith("jdbc:h2:")) {
            return url.startsWith("jdbc:h2:tcp:") ? H2Server.read(node) : H2File.read(node);
        }
        throw node.get("url").error("expected a URL that starts with jdbc:postgresql:// or jdbc:h2:");
    }

    /** No error quotes the URL, where people are used to writing passwords. */
    private static Matcher match(Node text, Pattern pattern, String expected) {
        Matcher url = pattern.matcher(text.text().strip());
        if (!url.matches()) {
            throw text.error(expected);
        }
        return url;
    }

    private static Urls.Origin origin(Node text, String authority) {
        return BadInputException.under(text.path(), () -> Urls.origin(authority));
    }

    private static Access h2Access(Node node) {
        return Access.read(node, false, "H2 is called without it");
    }
}
