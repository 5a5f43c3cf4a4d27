package io.meerkat.connectors.core;

import java.io.IOException;

/** A failure in Meerkat's own words. The message follows the server's name in a sentence, and holds no secret. */
public class ConnectorException extends IOException {
    private static final long serialVersionUID = 1L;

    public ConnectorException(String message) {
        super(message);
    }
}
