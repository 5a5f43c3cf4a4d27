package io.meerkat.bus.rabbit;

import com.rabbitmq.client.AMQP;
import io.meerkat.bus.MessageId;
import io.meerkat.bus.protocol.SendBuffer;
import io.meerkat.bus.protocol.StoredMessage;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** A message on the broker: the stamp travels in headers, so the body has the whole of the broker's size limit. */
final class AmqpEncoding {
    static final String FORMAT = "meerkat-format";
    static final String STAMP = "meerkat-stamp";
    static final String EPOCH = "meerkat-epoch";
    static final String OFFSET = "x-stream-offset";

    private static final int VERSION = 1;
    private static final int PERSISTENT = 2;

    private AmqpEncoding() {}

    static AMQP.BasicProperties properties(SendBuffer.Message message) {
        return new AMQP.BasicProperties.Builder()
                .deliveryMode(PERSISTENT)
                .headers(Map.of(FORMAT, VERSION, STAMP, message.stamp().text(), EPOCH, message.carriedEpoch()))
                .build();
    }

    static boolean bears(AMQP.BasicProperties properties, MessageId stamp) {
        return String.valueOf(properties.getHeaders().get(STAMP)).equals(stamp.text());
    }

    /** Empty for a message that Meerkat did not write. One from a newer release is refused, as it must not be missed. */
    static Optional<StoredMessage> entry(AMQP.BasicProperties properties, byte[] body) throws IOException {
        Map<String, Object> headers = properties.getHeaders();
        if (headers == null || !(headers.get(OFFSET) instanceof Number offset)) {
            throw new IOException("a message came without an offset, so the queue is not a stream");
        }
        if (!(headers.get(FORMAT) instanceof Number format)) {
            return Optional.empty();
        }
        if (format.longValue() > VERSION) {
            throw new IOException("the message at offset " + offset + " has format " + format
                    + ", from a newer Meerkat; this one reads " + VERSION);
        }
        try {
            MessageId stamp = MessageId.parse(String.valueOf(headers.get(STAMP)));
            long carried = headers.get(EPOCH) instanceof Number epoch ? epoch.longValue() : 0;
            return Optional.of(new StoredMessage(offset.longValue(), stamp, body, stamp.sentAtMillis(), null, carried));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
