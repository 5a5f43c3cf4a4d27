package io.meerkat.connectors.http;

import io.meerkat.connectors.core.ConnectorException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.apache.hc.client5.http.async.HttpAsyncClient;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.ContentTooLongException;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.nio.AsyncResponseConsumer;
import org.apache.hc.core5.http.nio.CapacityChannel;
import org.apache.hc.core5.http.nio.entity.BasicAsyncEntityProducer;
import org.apache.hc.core5.http.nio.support.BasicRequestProducer;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/**
 * One request and its response, on one connection. It tells "certainly not sent" from "unknown": the request may leave
 * only after {@link #begin}, which refuses once the round trip has ended. Thread-safe.
 */
final class RoundTrip implements AsyncResponseConsumer<Boolean>, FutureCallback<Boolean> {
    private static final String ATTRIBUTE = RoundTrip.class.getName();

    /** A body that nobody wants is read this far, so that the connection can be used again. */
    private static final long MOST_SKIPPED_BYTES = 64 << 10;

    private final FilledRequest request;
    private final long deadlineNanos;
    private final CompletableFuture<HttpAnswer> answer = new CompletableFuture<>();
    private final ByteArrayOutputStream body = new ByteArrayOutputStream(0);
    private volatile @Nullable ResettableConnection connection;
    private volatile @Nullable HttpResponse head;
    private volatile boolean whole;
    private volatile boolean sent;
    private boolean over;
    private long bodyBytes;

    RoundTrip(FilledRequest request, long deadlineNanos) {
        this.request = request;
        this.deadlineNanos = deadlineNanos;
    }

    /** Returns the round trip that the library is working on. */
    static RoundTrip in(HttpContext context) {
        return (RoundTrip) context.getAttribute(ATTRIBUTE);
    }

    /** The result never fails. */
    CompletableFuture<HttpAnswer> answer() {
        return answer;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches `answer`.
    void start(HttpAsyncClient client, HttpRequest requestHead) {
        var context = HttpClientContext.create();
        context.setAttribute(ATTRIBUTE, this);
        var content = request.body.length == 0 ? null : new BasicAsyncEntityProducer(request.body, null);
        client.execute(new BasicRequestProducer(requestHead, content), this, null, context, this);
    }

    /** From now on, ending early resets this connection. */
    void use(ResettableConnection given) {
        given.lendTo(this);
        boolean late;
        synchronized (this) {
            connection = given;
            late = over;
        }
        if (late) {
            given.reset(this);
        }
    }

    /**
     * Lets the request be written, or throws. It reads the clock itself, because a process that was suspended may get
     * here before its timers have fired.
     */
    void begin() throws IOException {
        if (System.nanoTime() - deadlineNanos >= 0) {
            end(new TimeoutException());
        }
        synchronized (this) {
            if (over || sent) {
                throw new IOException("the request may not be written");
            }
            sent = true;
        }
    }

    /** Whether it got a connection that had served before, and that closed before anything was written. */
    boolean foundConnectionClosed() {
        ResettableConnection used = connection;
        return !sent && used != null && used.isReused();
    }

    /** Only the first call counts. A connection that it still has is reset, so that nothing of the request follows. */
    void end(@Nullable Throwable failure) {
        HttpAnswer outcome;
        synchronized (this) {
            if (over) {
                return;
            }
            over = true;
            outcome = new HttpAnswer(sent, head, body.toByteArray(), whole ? null : failure);
        }
        ResettableConnection used = connection;
        if (used != null) {
            used.reset(this);
        }
        answer.complete(outcome);
    }

    @Override
    public void consumeResponse(
            HttpResponse response, @Nullable EntityDetails entity, HttpContext context, FutureCallback<Boolean> done) {
        ResettableConnection used = connection;
        if (!sent || used == null) {
            end(new ConnectorException("cannot be reached: the proxy answered " + response.getCode()));
            return;
        }
        used.answered();
        head = response;
        whole = entity == null;
        // At a redirect the library stops writing a body, and then waits for ever for that body's end.
        if (response.getCode() / 100 == 3 && request.body.length > 0) {
            end(new CancellationException());
        }
    }

    @Override
    public void informationResponse(HttpResponse response, HttpContext context) {}

    @Override
    public void updateCapacity(CapacityChannel channel) throws IOException {
        channel.update(Integer.MAX_VALUE);
    }

    @Override
    public void consume(ByteBuffer bytes) {
        HttpResponse response = head;
        boolean kept = request.keptBytes > 0 && response != null && response.getCode() / 100 == 2;
        bodyBytes += bytes.remaining();
        if (bodyBytes > (kept ? request.keptBytes : MOST_SKIPPED_BYTES)) {
            end(new ContentTooLongException("the body is too long"));
        } else if (kept) {
            byte[] piece = new byte[bytes.remaining()];
            bytes.get(piece);
            body.writeBytes(piece);
        }
        bytes.position(bytes.limit());
    }

    @Override
    public void streamEnd(@Nullable List<? extends Header> trailers) {
        whole = true;
    }

    /** The library has given the connection back by now, so the caller's next request can have it. */
    @Override
    public void releaseResources() {
        if (whole) {
            end(null);
        }
    }

    @Override
    public void completed(Boolean unused) {}

    @Override
    public void failed(Exception failure) {
        end(failure);
    }

    @Override
    public void cancelled() {
        end(new CancellationException());
    }
}
