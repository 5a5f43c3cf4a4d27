package io.meerkat.connectors.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A test server's new certificate and its key, both as PEM, and the TLS of a server that has them. */
public record SelfSigned(String certificate, String key, SSLContext server) {
    private static final String STORE_PASSWORD = "only-a-test";

    /** {@code name} is like {@code dns:localhost} or {@code ip:127.0.0.1}. */
    public static SelfSigned of(String name, Path folder) throws IOException, GeneralSecurityException {
        Path file = folder.resolve("server.p12");
        List<String> keytool = new ArrayList<>(
                List.of(System.getProperty("java.home") + "/bin/keytool", "-keystore", file.toString()));
        keytool.addAll(List.of("-genkeypair -alias server -keyalg EC -dname CN=test -ext san=%s -storepass %s"
                .formatted(name, STORE_PASSWORD)
                .split(" ", -1)));
        Programs.run(new ProcessBuilder(keytool));
        KeyStore store = KeyStore.getInstance(file.toFile(), STORE_PASSWORD.toCharArray());
        var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, STORE_PASSWORD.toCharArray());
        SSLContext server = SSLContext.getInstance("TLS");
        server.init(keys.getKeyManagers(), null, null);
        return new SelfSigned(
                pem("CERTIFICATE", store.getCertificate("server").getEncoded()),
                pem(
                        "PRIVATE KEY",
                        store.getKey("server", STORE_PASSWORD.toCharArray()).getEncoded()),
                server);
    }

    private static String pem(String label, byte[] content) {
        return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content), label);
    }
}
