package io.meerkat.connectors.mqtt;

import io.meerkat.connectors.core.InvalidCallException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;

/** Reads a client certificate and its private key from PEM text. No failure quotes either. */
final class ClientKeys {
    private static final Pattern BLOCK = Pattern.compile("(?s)-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----");
    /** An environment variable often has its line breaks as spaces, or spelt with a backslash. */
    private static final Pattern BREAKS = Pattern.compile("\\s|\\\\[rn]");

    private static final int SEQUENCE = 0x30;
    private static final int OCTET_STRING = 0x04;
    private static final byte[] VERSION_0 = {2, 1, 0};

    private ClientKeys() {}

    /** Throws {@link InvalidCallException} if either cannot be read, or they do not belong together. */
    static KeyManager[] of(String chainPem, String keyPem) throws IOException, GeneralSecurityException {
        Certificate[] chain = chain(chainPem);
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        char[] password = "in-memory".toCharArray();
        store.setKeyEntry("client", key(keyPem, chain[0].getPublicKey()), password, chain);
        var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, password);
        return keys.getKeyManagers();
    }

    private static Certificate[] chain(String pem) {
        List<Certificate> chain = new ArrayList<>();
        try {
            for (MatchResult block : blocks(pem, "CERTIFICATE")) {
                chain.add(CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(content(block))));
            }
        } catch (CertificateException | IllegalArgumentException e) {
            throw new InvalidCallException("clientCert has a damaged certificate");
        }
        if (chain.isEmpty()) {
            throw new InvalidCallException(
                    "clientCert is not the text of a certificate, from -----BEGIN CERTIFICATE----- on");
        }
        return chain.toArray(Certificate[]::new);
    }

    private static PrivateKey key(String pem, PublicKey certified) {
        MatchResult block = blocks(pem, "PRIVATE KEY").stream()
                .findFirst()
                .orElseThrow(() -> new InvalidCallException(
                        "clientKey is not the text of a private key, from its -----BEGIN line on"));
        if (block.group(1).startsWith("ENCRYPTED") || block.group(2).contains("Proc-Type:")) {
            throw new InvalidCallException("clientKey has a passphrase; give what `openssl pkey -in FILE` prints");
        }
        try {
            byte[] pkcs8 = block.group(1).equals("PRIVATE KEY") ? content(block) : asPkcs8(content(block), certified);
            PrivateKey key =
                    KeyFactory.getInstance(certified.getAlgorithm()).generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
            if (belongTogether(key, certified)) {
                return key;
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            // A key of another algorithm fails just as a damaged one does.
        }
        throw new InvalidCallException(
                "clientKey is damaged, or is not the key of the first certificate in clientCert");
    }

    /**
     * Java reads only PKCS #8. An RSA key as AWS writes it (PKCS #1) or an EC key (SEC 1) becomes that when it is put
     * behind the identifier of its algorithm, which is the first element of the public key.
     */
    private static byte[] asPkcs8(byte[] key, PublicKey certified) {
        byte[] info = certified.getEncoded();
        int start = 2 + (info[1] < 0 ? info[1] & 0x7F : 0);
        byte[] algorithm = Arrays.copyOfRange(info, start, start + 2 + info[start + 1]);
        return element(SEQUENCE, VERSION_0, algorithm, element(OCTET_STRING, key));
    }

    /** Encodes an element in DER. */
    private static byte[] element(int tag, byte[]... parts) {
        ByteBuf content = Unpooled.wrappedBuffer(parts);
        int length = content.readableBytes();
        ByteBuf out = Unpooled.buffer().writeByte(tag);
        if (length > 0xFF) {
            out.writeByte(0x82).writeByte(length >> 8);
        } else if (length > 0x7F) {
            out.writeByte(0x81);
        }
        return ByteBufUtil.getBytes(out.writeByte(length).writeBytes(content));
    }

    private static boolean belongTogether(PrivateKey key, PublicKey certified) throws GeneralSecurityException {
        var signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> key.getAlgorithm();
                });
        signature.initSign(key);
        signature.update(VERSION_0);
        byte[] signed = signature.sign();
        signature.initVerify(certified);
        signature.update(VERSION_0);
        return signature.verify(signed);
    }

    private static List<MatchResult> blocks(String pem, String label) {
        return BLOCK.matcher(pem)
                .results()
                .filter(block -> block.group(1).endsWith(label))
                .toList();
    }

    private static byte[] content(MatchResult block) {
        return Base64.getDecoder().decode(BREAKS.matcher(block.group(2)).replaceAll(""));
    }
}
