package io.meerkat.support.outbound;

import java.net.http.HttpRequest;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A body that lets its request be written only once. The JDK's client silently repeats a GET or HEAD whose connection
 * closes unanswered, and many relays are switched by GET. It has no setting per client against that, but it asks for
 * the body's length each time that it has a connection and is about to write.
 */
final class SentOnce implements HttpRequest.BodyPublisher {
    private final HttpRequest.BodyPublisher body;
    private final AtomicBoolean written = new AtomicBoolean();

    SentOnce(byte[] bytes) {
        body = bytes.length == 0 ? HttpRequest.BodyPublishers.noBody() : HttpRequest.BodyPublishers.ofByteArray(bytes);
    }

    /** Forbids writing from now on, and tells whether any of the request may have left. */
    boolean seal() {
        return written.getAndSet(true);
    }

    @Override
    public long contentLength() {
        if (seal()) {
            throw new IllegalStateException("the request may be written only once");
        }
        return body.contentLength();
    }

    @Override
    public void subscribe(Flow.Subscriber<? super ByteBuffer> subscriber) {
        body.subscribe(subscriber);
    }
}
