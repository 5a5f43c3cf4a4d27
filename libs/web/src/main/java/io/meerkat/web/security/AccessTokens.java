package io.meerkat.web.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.host.CannotStartException;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The properties under {@code meerkat.security}. An empty token is not set. */
@ConfigurationProperties("meerkat.security")
record AccessTokens(
        @DefaultValue("") String adminToken,
        @DefaultValue("") String ingestToken,
        @DefaultValue("") String readToken) {
    AccessTokens {
        // A secret that comes from a file often ends in a line break.
        adminToken = adminToken.strip();
        ingestToken = ingestToken.strip();
        readToken = readToken.strip();
    }

    boolean areRequired() {
        return !adminToken.isEmpty();
    }

    /**
     * Refuses settings that would leave the service more open than its operator thinks.
     *
     * @param address that the setting gives; null means all
     */
    void checkFor(String setting, @Nullable InetAddress address) {
        if (areRequired()) {
            checkForm("admin-token", adminToken);
            checkForm("ingest-token", ingestToken);
            checkForm("read-token", readToken);
            if (adminToken.equals(ingestToken) || adminToken.equals(readToken)) {
                throw new CannotStartException(
                        "The ingest or read token is the same as the admin token, so it would allow everything.",
                        "Give meerkat.security.admin-token a value of its own.");
            }
        } else if (address == null || !address.isLoopbackAddress()) {
            throw new CannotStartException(
                    "Other machines could reach this service on "
                            + (address == null ? "every address" : address.getHostAddress())
                            + ", and it has no admin token.",
                    "Set meerkat.security.admin-token, or leave " + setting + " at 127.0.0.1.");
        } else if (!ingestToken.isEmpty() || !readToken.isEmpty()) {
            throw new CannotStartException(
                    "An ingest or read token is set, but without an admin token no request is asked for one.",
                    "Set meerkat.security.admin-token too.");
        }
    }

    /** Refuses a token that cannot be what the operator meant. The messages must not show it. */
    private static void checkForm(String name, String token) {
        // Spring and Kubernetes leave an unresolved reference as it is, which would make a token that is easy to guess.
        if (token.matches("\\$(\\{.*}|\\(.*\\))")) {
            throw new CannotStartException(
                    "meerkat.security." + name + " refers to a variable that is not set.", "Set that variable.");
        }
        if (!token.matches("[ -~]*")) {
            throw new CannotStartException(
                    "meerkat.security." + name + " has a character that no HTTP header can carry.",
                    "Use one line of printable ASCII, with no byte order mark.");
        }
    }

    /** Takes the same time however much of a token is right, so that timing does not help to guess one. */
    Set<Role> rolesOf(String presented) {
        Set<Role> roles = EnumSet.noneOf(Role.class);
        Map.of(Role.ADMIN, adminToken, Role.INGEST, ingestToken, Role.READ, readToken)
                .forEach((role, token) -> {
                    if (!token.isEmpty() && MessageDigest.isEqual(presented.getBytes(UTF_8), token.getBytes(UTF_8))) {
                        roles.add(role);
                    }
                });
        return roles;
    }

    @Override
    public String toString() {
        return "Tokens[hidden]";
    }
}
