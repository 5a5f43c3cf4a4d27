package io.meerkat.receiver.appending;

import io.meerkat.web.ApiException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.springframework.http.HttpStatus;

/** The submissions that wait for the {@link LogAppender}, in order of arrival. Thread-safe. */
final class SubmissionQueue {
    /** Large enough to share one flush among thousands of events, and small enough for readers to take at once. */
    static final long GROUP_BYTES = 1 << 20;

    private final long capacity;
    private final Queue<Submission> waiting = new ArrayDeque<>();
    private long bytes;
    private boolean closed;

    SubmissionQueue(long capacity) {
        this.capacity = capacity;
    }

    /** An empty queue takes a submission of any size, since trying again later could never help that one. */
    synchronized void add(Submission submission) {
        if (closed) {
            throw stopping();
        }
        if (!waiting.isEmpty() && bytes + submission.bytes() > capacity) {
            throw new ApiException(
                    HttpStatus.TOO_MANY_REQUESTS,
                    "events arrive faster than they are stored, and the limit of " + capacity
                            + " waiting bytes is reached (meerkat.receiver.queue-size); none was accepted");
        }
        waiting.add(submission);
        bytes += submission.bytes();
    }

    /** The oldest submissions that can share a batch, if any. */
    synchronized List<Submission> nextGroup() {
        if (waiting.isEmpty()) {
            return List.of();
        }
        Submission first = waiting.remove();
        List<Submission> group = new ArrayList<>(List.of(first));
        long groupBytes = first.bytes();
        while (!waiting.isEmpty()
                && waiting.element().canShareBatchWith(first)
                && groupBytes + waiting.element().bytes() <= GROUP_BYTES) {
            groupBytes += waiting.element().bytes();
            group.add(waiting.remove());
        }
        bytes -= groupBytes;
        return group;
    }

    synchronized int size() {
        return waiting.size();
    }

    synchronized long bytes() {
        return bytes;
    }

    /** Refuses those that wait, and all that come later. */
    synchronized void close() {
        closed = true;
        waiting.forEach(submission -> submission.stored().completeExceptionally(stopping()));
        waiting.clear();
        bytes = 0;
    }

    private static ApiException stopping() {
        return ApiException.unavailable("the receiver is stopping");
    }
}
