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

    /** Returns the failure itself, or the first of its causes, that has this type. */
    public static <T> Optional<T> find(@Nullable Throwable failure, Class<T> type) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }

    public static boolean has(@Nullable Throwable failure, Class<?> type) {
        return find(failure, type).isPresent();
    }

    /** Says why there is no connection, for the causes that all protocols share. The words follow the server's name. */
    public static String describe(@Nullable Throwable failure) {
        Optional<String> own = find(failure, ConnectorException.class)
                .map(Throwable::getMessage)
                .or(() -> find(failure, InvalidCallException.class).map(e -> "is not called: " + e.getMessage()));
        if (own.isPresent()) {
            return own.get();
        }
        if (has(failure, UnknownHostException.class)) {
            return "cannot be reached: the host is not known";
        }
        return has(failure, SSLException.class)
                ? "cannot be reached: the TLS handshake failed; check the port, the host name in the certificate, and that Java or ca trusts it"
                : "cannot be reached";
    }
}
