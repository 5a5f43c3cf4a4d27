package io.meerkat.connectors.kafka;

import java.security.KeyStore;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.SSLEngine;
import org.apache.kafka.common.security.auth.SslEngineFactory;
import org.jspecify.annotations.Nullable;

/** Gives Kafka's client the engines of a {@link BrokerGuard}. The client makes this by name, and passes it its settings. */
public final class GuardedEngineFactory implements SslEngineFactory {
    static final String GUARD_SETTING = "meerkat.broker.guard";

    private @Nullable BrokerGuard guard;

    @Override
    public void configure(Map<String, ?> settings) {
        guard = (BrokerGuard) settings.get(GUARD_SETTING);
    }

    @Override
    public SSLEngine createClientSslEngine(String host, int port, String endpointIdentification) {
        return Objects.requireNonNull(guard).engineFor(host, port);
    }

    @Override
    public SSLEngine createServerSslEngine(String host, int port) {
        throw new UnsupportedOperationException("Meerkat is only a client of Kafka");
    }

    @Override
    public boolean shouldBeRebuilt(Map<String, Object> settings) {
        return false;
    }

    @Override
    public Set<String> reconfigurableConfigs() {
        return Set.of();
    }

    @Override
    public @Nullable KeyStore keystore() {
        return null;
    }

    @Override
    public @Nullable KeyStore truststore() {
        return null;
    }

    @Override
    public void close() {}
}
