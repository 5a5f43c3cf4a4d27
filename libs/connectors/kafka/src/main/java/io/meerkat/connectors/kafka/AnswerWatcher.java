package io.meerkat.connectors.kafka;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Follows Kafka's wire protocol on one connection, far enough to see each answer's size and the hosts that it lists. Each
 * request and each answer is a frame: a size of four bytes, and then that many bytes. Answers come in the order of their
 * requests, and only the request says of which kind and version an answer is.
 */
final class AnswerWatcher {
    private static final int MAX_ANSWER_BYTES = 32 << 20;

    /** A request starts with its API key and its version, of two bytes each. */
    private static final int REQUEST_TYPE_BYTES = 4;

    private record RequestType(short apiKey, short version) {}

    private final Consumer<String> onHost;
    private final Queue<RequestType> unanswered = new ArrayDeque<>();
    private final Frames requests = new Frames(size -> REQUEST_TYPE_BYTES, this::onRequest);
    private final Frames answers = new Frames(this::bytesToKeep, this::onAnswer);

    AnswerWatcher(Consumer<String> onHost) {
        this.onHost = onHost;
    }

    void onSent(ByteBuffer bytes) {
        requests.read(bytes);
    }

    /** Throws if an answer is too large, unasked for or malformed, or if {@code onHost} throws for one of its hosts. */
    void onReceived(ByteBuffer bytes) {
        answers.read(bytes);
    }

    private void onRequest(ByteBuffer start) {
        unanswered.add(new RequestType(start.getShort(), start.getShort()));
    }

    private int bytesToKeep(int size) {
        if (size < 0 || size > MAX_ANSWER_BYTES) {
            throw new IllegalArgumentException("an answer claims to have " + size + " bytes");
        }
        return ListedHosts.areIn(unanswered.element().apiKey()) ? size : 0;
    }

    private void onAnswer(ByteBuffer kept) {
        RequestType type = unanswered.remove();
        if (ListedHosts.areIn(type.apiKey())) {
            ListedHosts.read(type.apiKey(), type.version(), kept).forEach(onHost);
        }
    }

    /** Cuts a stream into frames. When one is complete, it hands over as much of its start as was asked for. */
    private static final class Frames {
        private final IntUnaryOperator bytesToKeep;
        private final Consumer<ByteBuffer> onFrame;
        private final ByteBuffer size = ByteBuffer.allocate(Integer.BYTES);
        private @Nullable ByteBuffer kept;
        private int left;

        Frames(IntUnaryOperator bytesToKeep, Consumer<ByteBuffer> onFrame) {
            this.bytesToKeep = bytesToKeep;
            this.onFrame = onFrame;
        }

        void read(ByteBuffer bytes) {
            while (bytes.hasRemaining()) {
                if (kept == null) {
                    if (size.put(bytes.get()).hasRemaining()) {
                        continue;
                    }
                    left = size.clear().getInt(0);
                    kept = ByteBuffer.allocate(bytesToKeep.applyAsInt(left));
                }
                int count = Math.min(left, bytes.remaining());
                kept.put(bytes.slice(bytes.position(), Math.min(count, kept.remaining())));
                bytes.position(bytes.position() + count);
                left -= count;
                if (left == 0) {
                    onFrame.accept(kept.flip());
                    kept = null;
                }
            }
        }
    }
}
