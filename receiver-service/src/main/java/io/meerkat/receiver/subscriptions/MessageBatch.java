package io.meerkat.receiver.subscriptions;

import io.meerkat.connectors.core.Feed;
import io.meerkat.connectors.core.IncomingMessage;
import io.meerkat.formats.input.InputDecoder;
import io.meerkat.formats.input.InputReport;
import io.meerkat.formats.input.Payload;
import io.meerkat.messages.BatchOrigin;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.Reading;
import io.meerkat.receiver.appending.Submission;
import io.meerkat.web.ApiException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The messages that share one write. A message gives all of its events, or is set aside whole. */
final class MessageBatch {
    private static final Logger LOG = LoggerFactory.getLogger(MessageBatch.class);
    private static final long FULL_BYTES = 1 << 20;

    /**
     * What became of a message that was meant for the input.
     *
     * @param reason why it cannot be read, or null if it was
     */
    record Outcome(
            IncomingMessage message, int readings, @Nullable String reason) {}

    final InputDefinition input;
    final Submission submission;
    final List<Outcome> outcomes = new ArrayList<>();
    int ignored;
    long invalidValues;
    List<String> warnings = List.of();

    private final List<Runnable> settlements = new ArrayList<>();
    private long bytes;
    private int decoded;
    private boolean timed;

    MessageBatch(InputDefinition input, Submission submission) {
        this.input = input;
        this.submission = submission;
    }

    /** Returns the mark as it is stored. Its lowest bit is set, so that no hash is taken for the lack of a mark. */
    static long markOf(IncomingMessage message, boolean timed) {
        OptionalLong hash = message.mark(timed);
        return hash.isPresent() ? hash.getAsLong() | 1 : BatchOrigin.UNMARKED;
    }

    int messages() {
        return settlements.size();
    }

    boolean isFull() {
        return messages() >= Feed.WINDOW || bytes >= FULL_BYTES || submission.bytes() >= FULL_BYTES;
    }

    void add(IncomingMessage message, InputDecoder decoder, long now) {
        boolean readable = message.isIgnored() ? ignore() : read(message, decoder, now);
        settlements.add(() -> message.settle(readable));
    }

    /** Settles the messages in the order of their arrival. */
    void settle() {
        settlements.forEach(Runnable::run);
    }

    private boolean ignore() {
        ignored++;
        return true;
    }

    private boolean read(IncomingMessage message, InputDecoder decoder, long now) {
        if (message.fault() != null) {
            outcomes.add(new Outcome(message, 0, message.fault()));
            return false;
        }
        var payload = new Payload(message.body, message.contentType, message.topic, now);
        bytes += payload.bytes().length;
        decoded = 0;
        timed = true;
        String reason;
        try {
            InputReport report = decoder.decode(payload, reading -> take(message, reading));
            submission.putInTimeOrder(now);
            submission.endMessage(markOf(message, timed), message.mayBeRedelivery());
            invalidValues += report.invalidValues();
            warnings = report.warnings().isEmpty() ? warnings : report.warnings();
            if (decoded > 0 || decoder.reads(payload.topic())) {
                outcomes.add(new Outcome(message, decoded, null));
            }
            return true;
        } catch (BadInputException | ApiException e) {
            reason = String.valueOf(e.getMessage());
        } catch (RuntimeException | StackOverflowError e) {
            // Left unacknowledged, it would come again for ever and hold up all that follow.
            LOG.debug("Reading a message failed", e);
            reason = "reading it failed with " + e.getClass().getSimpleName();
        }
        submission.dropMessage();
        outcomes.add(new Outcome(message, 0, reason));
        return false;
    }

    private void take(IncomingMessage message, Reading reading) {
        timed &= reading.time() != null;
        message.admit(reading, decoded++).ifPresent(submission::add);
    }
}
