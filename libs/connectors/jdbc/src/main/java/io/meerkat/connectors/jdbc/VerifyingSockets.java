package io.meerkat.connectors.jdbc;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.meerkat.connectors.core.Network;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.Certificate;
import java.security.cert.CertificateEncodingException;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.List;
import java.util.Properties;
import org.postgresql.ssl.WrappedFactory;

/** Trusts the certificates of a definition, or else Java's. PostgreSQL's driver makes it by name, and checks the host. */
public final class VerifyingSockets extends WrappedFactory {
    public VerifyingSockets(Properties settings) throws IOException, GeneralSecurityException {
        var pem = new ByteArrayInputStream(
                settings.getProperty("sslfactoryarg", "").getBytes(US_ASCII));
        factory = Network.tls(
                        List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(pem)))
                .getSocketFactory();
    }

    /** The driver passes on only text, so the certificates reach the constructor as PEM. */
    static String argumentFor(List<Certificate> authorities) throws CertificateEncodingException {
        StringBuilder pem = new StringBuilder();
        for (Certificate certificate : authorities) {
            pem.append("-----BEGIN CERTIFICATE-----\n")
                    .append(Base64.getEncoder().encodeToString(certificate.getEncoded()))
                    .append("\n-----END CERTIFICATE-----\n");
        }
        return pem.toString();
    }
}
