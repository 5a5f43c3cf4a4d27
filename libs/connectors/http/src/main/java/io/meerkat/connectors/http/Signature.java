package io.meerkat.connectors.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.connectors.core.InvalidCallException;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs a request as Standard Webhooks does, so that its libraries can verify it. */
final class Signature {
    private static final String ALGORITHM = "HmacSHA256";
    private static final String ENCODED = "whsec_";

    private Signature() {}

    static Map<String, String> headers(String secret, String id, Instant now, byte[] body) {
        String timestamp = Long.toString(now.getEpochSecond());
        Mac mac = keyed(secret);
        mac.update((id + "." + timestamp + ".").getBytes(UTF_8));
        String signature = "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body));
        return Map.of("Webhook-Id", id, "Webhook-Timestamp", timestamp, "Webhook-Signature", signature);
    }

    private static Mac keyed(String secret) {
        try {
            byte[] key = secret.startsWith(ENCODED)
                    ? Base64.getDecoder().decode(secret.substring(ENCODED.length()))
                    : secret.getBytes(UTF_8);
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(key, ALGORITHM));
            return mac;
        } catch (IllegalArgumentException | GeneralSecurityException e) {
            throw new InvalidCallException("the secret in hmac starts with " + ENCODED + ", so Base64 must follow");
        }
    }
}
