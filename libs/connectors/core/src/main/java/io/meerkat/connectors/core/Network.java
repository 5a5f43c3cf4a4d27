package io.meerkat.connectors.core;

import io.meerkat.model.call.CallText;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateEncodingException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** What a client of any protocol needs before it connects: an address that it may call, its secrets, and whom to trust. */
public record Network(Function<String, @Nullable String> environment, Resolver resolver) {
    /** The real one, with secrets from this process's environment. */
    public static final Network SYSTEM = new Network(System::getenv, InetAddress::getAllByName);

    /** Looks up a host's addresses, of which there is at least one. */
    public interface Resolver {
        InetAddress[] resolve(String host) throws UnknownHostException;
    }

    /** The first of {@link #addressesOf}. */
    public InetAddress addressOf(String host) throws UnknownHostException {
        return addressesOf(host).get(0);
    }

    /** The {@link #permitted} addresses, under the name that a certificate must have. Looking them up blocks. */
    public List<InetAddress> addressesOf(String host) throws UnknownHostException {
        List<InetAddress> named = new ArrayList<>();
        for (InetAddress address : permitted(host, resolver.resolve(host))) {
            named.add(InetAddress.getByAddress(host, address.getAddress()));
        }
        return named;
    }

    /**
     * Leaves out the link-local addresses, at which clouds have their metadata services. A device often has one beside its
     * usual address.
     *
     * @throws InvalidCallException if none is left
     */
    public static List<InetAddress> permitted(String host, InetAddress... addresses) {
        List<InetAddress> permitted = Stream.of(addresses)
                .filter(address -> !address.isLinkLocalAddress())
                .toList();
        if (permitted.isEmpty()) {
            throw new InvalidCallException(host + " has a link-local address, which Meerkat never calls");
        }
        return permitted;
    }

    /** Fills in text whose only placeholders are secrets. Throws {@link InvalidCallException} if one has no value. */
    public String fill(CallText text, String where) {
        return text.render(slot -> Secrets.read((CallText.Secret) slot, where, environment));
    }

    /** Trusts only these certificates or, if there are none, those that Java does. */
    public static TrustManagerFactory trusting(List<Certificate> authorities)
            throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (int i = 0; i < authorities.size(); i++) {
            store.setCertificateEntry("ca" + i, authorities.get(i));
        }
        var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(authorities.isEmpty() ? null : store);
        return trust;
    }

    /** A client's TLS, {@link #trusting} these. Checking the host's name is left to the client. */
    public static SSLContext tls(List<Certificate> authorities) throws IOException, GeneralSecurityException {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trusting(authorities).getTrustManagers(), null);
        return context;
    }

    /** For a client that takes certificates only as text. */
    public static String pem(List<Certificate> certificates) {
        StringBuilder text = new StringBuilder();
        try {
            for (Certificate certificate : certificates) {
                text.append("-----BEGIN CERTIFICATE-----\n")
                        .append(Base64.getEncoder().encodeToString(certificate.getEncoded()))
                        .append("\n-----END CERTIFICATE-----\n");
            }
        } catch (CertificateEncodingException e) {
            throw new IllegalStateException("a certificate that was read cannot be written", e);
        }
        return text.toString();
    }
}
