package io.meerkat.model.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.model.BadInputException;
import io.meerkat.model.call.CallText;
import io.meerkat.model.value.Node;
import java.io.ByteArrayInputStream;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The TLS settings and the login for a server, which a definition writes in the same way for every protocol.
 *
 * @param authorities the certificates that vouch for the server; if empty, those that Java trusts
 */
public record Access(
        boolean tls, @Nullable CallText username, @Nullable CallText password, List<Certificate> authorities) {

    /** Refuses any property but those of every server and the {@code own} ones. */
    static void allow(Node node, String... own) {
        node.allowing(Stream.concat(Stream.of("url", "username", "password", "ca"), Stream.of(own))
                .toList());
    }

    /** Refuses a URL with a login in it, without quoting it. */
    static String withoutLogin(String url) {
        if (url.contains("@")) {
            throw new BadInputException("give the user and password as username and password, beside the URL");
        }
        return url.strip();
    }

    /** {@code forTls} tells the user how to turn TLS on. */
    static Access read(Node node, boolean tls, String forTls) {
        if (node.get("ca").isPresent() && !tls) {
            throw node.get("ca").error("has no effect without TLS; " + forTls);
        }
        return new Access(
                tls,
                username(node),
                node.get("password").ifPresent(Access::secret),
                node.get("ca").orElse(List.of(), pem -> pem.parse(Access::certificates)));
    }

    static @Nullable CallText username(Node node) {
        if (node.get("password").isPresent() && !node.get("username").isPresent()) {
            throw node.get("username").error("missing; a password needs one");
        }
        return node.get("username").ifPresent(name -> name.parse(CallText::ofSecrets));
    }

    /**
     * Reads a reference to a secret. No error quotes the value, since the user may have written the password itself.
     */
    static CallText secret(Node node) {
        if (!(node.value() instanceof String text) || !text.matches("\\{secret\\.\\w+}")) {
            throw node.error("a definition is stored and shown, so write \"{secret.NAME}\", in quotes, and put the"
                    + " value in the environment variable MEERKAT_SECRET_NAME");
        }
        return node.parse(CallText::ofSecrets);
    }

    static List<Certificate> certificates(String pem) {
        String expected = "expected the text of a certificate, from -----BEGIN CERTIFICATE----- on";
        if (pem.contains("PRIVATE KEY")) {
            throw new BadInputException("holds a private key, which must stay with the server; " + expected);
        }
        try {
            List<Certificate> found = List.copyOf(CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8))));
            if (found.isEmpty()) {
                throw new BadInputException(expected);
            }
            return found;
        } catch (CertificateException e) {
            throw new BadInputException(expected);
        }
    }
}
