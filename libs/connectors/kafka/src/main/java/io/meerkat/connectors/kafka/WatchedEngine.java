package io.meerkat.connectors.kafka;

import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * Shows the unencrypted bytes of one connection to an {@link AnswerWatcher}. For a cluster without TLS it copies bytes as
 * they are, after a handshake that sends nothing, and the real engine only supplies its buffer sizes.
 */
final class WatchedEngine extends SSLEngine {
    /** This is the most that a TLS record holds, so the client's buffers have room for it. */
    private static final int CHUNK_BYTES = 16 << 10;

    private final SSLEngine tls;
    private final boolean encrypts;
    private final AnswerWatcher watcher;
    private boolean plainHandshakeDone;
    private boolean closed;

    WatchedEngine(SSLEngine tls, boolean encrypts, AnswerWatcher watcher) {
        super(tls.getPeerHost(), tls.getPeerPort());
        this.tls = tls;
        this.encrypts = encrypts;
        this.watcher = watcher;
    }

    @Override
    public void beginHandshake() throws SSLException {
        if (encrypts) {
            tls.beginHandshake();
        }
    }

    @Override
    public HandshakeStatus getHandshakeStatus() {
        if (encrypts) {
            return tls.getHandshakeStatus();
        }
        // The client prepares its read buffer only when a handshake asks it to unwrap.
        return plainHandshakeDone ? HandshakeStatus.NOT_HANDSHAKING : HandshakeStatus.NEED_UNWRAP;
    }

    /** Takes from one buffer at a time. A caller must repeat the call until all have been consumed in any case. */
    @Override
    public SSLEngineResult wrap(ByteBuffer[] sources, int offset, int length, ByteBuffer network) throws SSLException {
        while (length > 1 && !sources[offset].hasRemaining()) {
            offset++;
            length--;
        }
        ByteBuffer source = sources[offset];
        int start = source.position();
        SSLEngineResult result = encrypts ? tls.wrap(source, network) : copy(source, network);
        watcher.onSent(source.slice(start, result.bytesConsumed()));
        return result;
    }

    @Override
    public SSLEngineResult unwrap(ByteBuffer network, ByteBuffer[] targets, int offset, int length)
            throws SSLException {
        ByteBuffer target = targets[offset];
        int start = target.position();
        SSLEngineResult result = encrypts ? tls.unwrap(network, target) : copy(network, target);
        try {
            watcher.onReceived(target.slice(start, result.bytesProduced()));
        } catch (RuntimeException e) {
            target.position(start);
            throw new SSLException("the answer is refused", e);
        }
        return result;
    }

    private SSLEngineResult copy(ByteBuffer from, ByteBuffer to) {
        int count = Math.min(from.remaining(), CHUNK_BYTES);
        if (closed) {
            return new SSLEngineResult(Status.CLOSED, HandshakeStatus.NOT_HANDSHAKING, 0, 0);
        }
        if (!plainHandshakeDone) {
            plainHandshakeDone = true;
            return new SSLEngineResult(Status.OK, HandshakeStatus.FINISHED, 0, 0);
        }
        // TLS never fills a buffer to its last byte, and the client takes a full one for a fault.
        if (count >= to.remaining()) {
            return new SSLEngineResult(Status.BUFFER_OVERFLOW, HandshakeStatus.NOT_HANDSHAKING, 0, 0);
        }
        to.put(from.slice(from.position(), count));
        from.position(from.position() + count);
        return new SSLEngineResult(Status.OK, HandshakeStatus.NOT_HANDSHAKING, count, count);
    }

    @Override
    public @Nullable Runnable getDelegatedTask() {
        return tls.getDelegatedTask();
    }

    @Override
    public SSLSession getSession() {
        return tls.getSession();
    }

    @Override
    public void closeInbound() throws SSLException {
        tls.closeInbound();
    }

    @Override
    public boolean isInboundDone() {
        return tls.isInboundDone();
    }

    @Override
    public void closeOutbound() {
        closed = true;
        tls.closeOutbound();
    }

    @Override
    public boolean isOutboundDone() {
        return tls.isOutboundDone();
    }

    @Override
    public String[] getSupportedCipherSuites() {
        return tls.getSupportedCipherSuites();
    }

    @Override
    public String[] getEnabledCipherSuites() {
        return tls.getEnabledCipherSuites();
    }

    @Override
    public void setEnabledCipherSuites(String[] suites) {
        tls.setEnabledCipherSuites(suites);
    }

    @Override
    public String[] getSupportedProtocols() {
        return tls.getSupportedProtocols();
    }

    @Override
    public String[] getEnabledProtocols() {
        return tls.getEnabledProtocols();
    }

    @Override
    public void setEnabledProtocols(String[] protocols) {
        tls.setEnabledProtocols(protocols);
    }

    @Override
    public boolean getUseClientMode() {
        return tls.getUseClientMode();
    }

    @Override
    public void setUseClientMode(boolean mode) {
        tls.setUseClientMode(mode);
    }

    @Override
    public boolean getNeedClientAuth() {
        return tls.getNeedClientAuth();
    }

    @Override
    public void setNeedClientAuth(boolean need) {
        tls.setNeedClientAuth(need);
    }

    @Override
    public boolean getWantClientAuth() {
        return tls.getWantClientAuth();
    }

    @Override
    public void setWantClientAuth(boolean want) {
        tls.setWantClientAuth(want);
    }

    @Override
    public boolean getEnableSessionCreation() {
        return tls.getEnableSessionCreation();
    }

    @Override
    public void setEnableSessionCreation(boolean enabled) {
        tls.setEnableSessionCreation(enabled);
    }
}
