package io.meerkat.connectors.core;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Checks the name of a server that has '_' in it, for which Java refuses every certificate. Java still checks the chain,
 * and every other name.
 */
final class UnderscoreTrustManager extends X509ExtendedTrustManager {
    /** The type of a subject alternative name that is a host's. */
    private static final Integer DNS_NAME = 2;

    private final X509ExtendedTrustManager usual;

    private UnderscoreTrustManager(X509ExtendedTrustManager usual) {
        this.usual = usual;
    }

    static TrustManager[] around(TrustManagerFactory factory) {
        return new TrustManager[] {new UnderscoreTrustManager((X509ExtendedTrustManager) factory.getTrustManagers()[0])
        };
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        String host = ((SSLSocket) socket).getHandshakeSession().getPeerHost();
        if (host != null && host.contains("_")) {
            checkChainAndName(chain, type, host);
        } else {
            usual.checkServerTrusted(chain, type, socket);
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        String host = engine.getPeerHost();
        if (host != null && host.contains("_")) {
            checkChainAndName(chain, type, host);
        } else {
            usual.checkServerTrusted(chain, type, engine);
        }
    }

    /** A wildcard stands for the whole first label, and needs two more after it. */
    private void checkChainAndName(X509Certificate[] chain, String type, String host) throws CertificateException {
        usual.checkServerTrusted(chain, type);
        String wildcard = host.replaceFirst("^[^.]+(?=\\.[^.]+\\.[^.])", "*");
        Collection<List<?>> names = chain[0].getSubjectAlternativeNames();
        if (names == null
                || names.stream()
                        .filter(name -> DNS_NAME.equals(name.get(0)))
                        .map(name -> (String) name.get(1))
                        .noneMatch(name -> name.equalsIgnoreCase(host) || name.equalsIgnoreCase(wildcard))) {
            throw new CertificateException("the certificate is not for " + host);
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        usual.checkServerTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        usual.checkClientTrusted(chain, type, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        usual.checkClientTrusted(chain, type, engine);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        usual.checkClientTrusted(chain, type);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return usual.getAcceptedIssuers();
    }
}
