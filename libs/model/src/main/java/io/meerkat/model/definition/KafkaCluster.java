package io.meerkat.model.definition;

import io.meerkat.model.BadInputException;
import io.meerkat.model.call.Urls;
import io.meerkat.model.value.Node;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where a Kafka cluster is, and how to log in. These properties are the same in every kind of definition.
 *
 * @param servers the brokers that are asked for the others
 * @param mechanism matters only with a user's name
 */
public record KafkaCluster(List<Server> servers, Mechanism mechanism, Access access) {
    private static final Pattern URL =
            Pattern.compile("(?i)(?:(?:kafka|tcp|plaintext)://|(kafkas|ssl)://)?([^/?#{]+)/?");
    private static final int DEFAULT_PORT = 9092;

    /** One broker. */
    public record Server(String host, int port) {}

    /** How the password is proved, by SASL. */
    public enum Mechanism {
        PLAIN,
        SCRAM_SHA_256,
        SCRAM_SHA_512
    }

    /** Each host and port, with commas between them. */
    public String address() {
        return servers.stream()
                .map(server -> server.host() + ":" + server.port())
                .collect(Collectors.joining(","));
    }

    /** Reads a {@code kafka} object, which may have its user's {@code own} properties beside the cluster's. */
    static KafkaCluster read(Node node, String... own) {
        Access.allow(node, Stream.concat(Stream.of("mechanism"), Stream.of(own)).toArray(String[]::new));
        Matcher url = node.get("url").parse(KafkaCluster::url);
        Access access = Access.read(node, url.group(1) != null, "start the URL with kafkas://");
        if (access.password() == null
                && (access.username() != null || node.get("mechanism").isPresent())) {
            throw node.get("password").error("missing; Kafka's login needs a username and a password");
        }
        return new KafkaCluster(
                node.get("url")
                        .parse(unused -> Stream.of(url.group(2).split(",", -1))
                                .map(KafkaCluster::server)
                                .toList()),
                node.get("mechanism").orElse(Mechanism.PLAIN, name -> name.oneOf(Mechanism.class)),
                access);
    }

    private static Matcher url(String text) {
        Matcher url = URL.matcher(Access.withoutLogin(text));
        if (!url.matches()) {
            throw new BadInputException(
                    "expected kafka://HOST:PORT,HOST:PORT, or kafkas://HOST:PORT for TLS, with no placeholder");
        }
        return url;
    }

    private static Server server(String text) {
        Urls.Origin origin = Urls.origin(text.strip());
        return new Server(origin.host(), origin.portOr(DEFAULT_PORT));
    }
}
