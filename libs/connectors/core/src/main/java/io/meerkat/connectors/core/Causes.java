package io.meerkat.connectors.core;

import java.net.UnknownHostException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Looks into a client's failure. Its messages are never quoted, as they could hold a secret. */
public final class Causes {
    private Causes() {}

    /** The failure itself or the first of its causes that has this type. */
    public static <T> Optional<T> find(@Nullable Throwable failure, Class<T> type) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }

    public static boolean has(@Nullable Throwable failure, Class<?> type) {
        return find(failure, type).isPresent();
    }

    /** What follows a server's name in a sentence on why there is no connection, for causes common to all protocols. */
    public static String unreachable(Throwable failure) {
        Optional<InvalidCallException> invalid = find(failure, InvalidCallException.class);
        if (invalid.isPresent()) {
            return "is not called: " + invalid.get().getMessage();
        }
        if (has(failure, UnknownHostException.class)) {
            return "cannot be reached: the host is not known";
        }
        return has(failure, SSLException.class)
                ? "cannot be reached: the TLS handshake failed; check the port, the host name in the certificate, and ca"
                : "cannot be reached";
    }
}
