package io.meerkat.connectors.http;

import java.io.IOException;

/** The proxy did not give a way to the server. The message is safe to show. */
final class ProxyException extends IOException {
    private static final long serialVersionUID = 1L;

    ProxyException(String what) {
        super("the proxy " + what);
    }
}
