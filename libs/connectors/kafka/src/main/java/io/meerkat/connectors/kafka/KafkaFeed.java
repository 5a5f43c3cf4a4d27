package io.meerkat.connectors.kafka;

import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.ConnectorException;
import io.meerkat.connectors.core.Feed;
import io.meerkat.connectors.core.FeedContext;
import io.meerkat.connectors.core.IncomingMessage;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.core.Ownership;
import io.meerkat.connectors.core.ReconnectingClient;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.SubscriptionDefinition;
import io.meerkat.model.event.Reading;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Consumes an input's topics. Every receiver is the same static member of the group. So one that joins fences the last
 * and has all partitions at once, where an ordinary member would wait for a dead one's session to time out.
 */
public final class KafkaFeed extends ReconnectingClient implements Feed {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaFeed.class);
    private static final Duration POLL = Duration.ofMillis(200);

    /** This leaves time to get past two dead addresses, as a new client starts again with the first. */
    private static final Duration FIRST_ANSWER = Duration.ofSeconds(9);

    private static final long PROBE_EVERY_MILLIS = 500;
    private static final long JOIN_MILLIS = 60_000;
    private static final Map<String, Object> SETTINGS = Map.of(
            "enable.auto.commit",
            false,
            "auto.offset.reset",
            "earliest",
            "allow.auto.create.topics",
            false,
            "isolation.level",
            "read_committed",
            "max.poll.records",
            WINDOW,
            "fetch.max.bytes",
            4 << 20,
            "fetch.max.wait.ms",
            250,
            "metadata.max.age.ms",
            30_000,
            "default.api.timeout.ms",
            5_000);

    private final SubscriptionDefinition.Kafka source;
    private final String name;
    private final long changedAt;
    private final Network network;
    private final Map<TopicPartition, OffsetAndMetadata> settled = new HashMap<>();
    private @Nullable KafkaClients clients;
    private @Nullable Consumer<byte[], byte[]> consumer;
    private Iterator<ConsumerRecord<byte[], byte[]>> fetched = Collections.emptyIterator();
    private boolean joined;

    /** Holds the partitions that the topics had at connecting, until the assignment has been compared with them. */
    private final Set<TopicPartition> unchecked = new HashSet<>();

    private long lastAnswerAt;

    /** {@code changedAt} is when the input was last changed, by the wall clock. */
    public KafkaFeed(SubscriptionDefinition.Kafka source, long changedAt, FeedContext context) {
        super(KafkaClients.nameOf(source.cluster()), context.host());
        this.source = source;
        this.name = context.name();
        this.changedAt = changedAt;
        this.network = context.network();
    }

    @Override
    public long step(Ownership ownership) {
        return keepConnected(() -> ownership == Ownership.SURE);
    }

    @Override
    protected void connect() throws IOException {
        Map<String, Object> settings = new HashMap<>(SETTINGS);
        settings.put("group.id", Objects.requireNonNullElse(source.group(), name));
        settings.put("group.instance.id", name);
        settings.put("group.protocol", "classic");
        clients = new KafkaClients(source.cluster(), network);
        Consumer<byte[], byte[]> client = clients.consumer(settings);
        consumer = client;
        for (String topic : source.topics()) {
            List<PartitionInfo> partitions = client.partitionsFor(topic, FIRST_ANSWER);
            if (partitions.isEmpty()) {
                throw new ConnectorException("has no topic '" + topic + "'");
            }
            partitions.forEach(each -> unchecked.add(new TopicPartition(topic, each.partition())));
        }
        client.subscribe(source.topics(), new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                joined = false;
            }

            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                if (source.start() == SubscriptionDefinition.Kafka.Start.LATEST) {
                    skipHistory(client, new HashSet<>(partitions));
                }
                joined = true;
            }
        });
        lastAnswerAt = host.elapsed();
    }

    /**
     * Starts a new group at the time of the input's change. Starting at the end would lose what arrived while no
     * receiver could join, or before the topic was first seen.
     */
    private void skipHistory(Consumer<byte[], byte[]> client, Set<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> committed = client.committed(partitions);
        partitions.removeIf(partition -> committed.get(partition) != null);
        if (partitions.isEmpty()) {
            return;
        }
        Map<TopicPartition, Long> ends = client.endOffsets(partitions);
        Map<TopicPartition, OffsetAndTimestamp> firsts = changedAt < Reading.EARLIEST_TRUSTED
                ? Map.of()
                : client.offsetsForTimes(
                        partitions.stream().collect(Collectors.toMap(each -> each, each -> changedAt)));
        Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>();
        ends.forEach((partition, end) -> {
            OffsetAndTimestamp first = firsts.get(partition);
            starts.put(partition, new OffsetAndMetadata(first == null ? end : first.offset()));
        });
        starts.forEach(client::seek);
        client.commitSync(starts);
    }

    /** The client never says that the cluster has gone, so it is asked a question whenever it is quiet. */
    @Override
    protected long maintain() throws IOException {
        Consumer<byte[], byte[]> client = Objects.requireNonNull(consumer);
        if (!fetched.hasNext()) {
            fetched = client.poll(POLL).iterator();
        }
        if (joined && !unchecked.isEmpty()) {
            // A static member that returns gets its old assignment, even if partitions were added meanwhile.
            if (!client.assignment().equals(unchecked)) {
                client.enforceRebalance("the input's partitions have changed");
            }
            unchecked.clear();
        }
        if (fetched.hasNext()) {
            lastAnswerAt = host.elapsed();
        } else if (joined && host.elapsed() - lastAnswerAt >= PROBE_EVERY_MILLIS) {
            client.endOffsets(client.assignment());
            lastAnswerAt = host.elapsed();
        } else if (!joined && host.elapsed() - lastAnswerAt >= JOIN_MILLIS) {
            throw new ConnectorException("has not let the input join its group");
        }
        return 0;
    }

    @Override
    protected String describe(Throwable failure) {
        if (clients != null && clients.refusal().isPresent()) {
            return Causes.describe(clients.refusal().get());
        }
        return Causes.has(failure, LinkageError.class)
                ? "has compressed messages, and their codec cannot be loaded; let programs run from java.io.tmpdir"
                : KafkaClients.describe(failure);
    }

    @Override
    public Optional<IncomingMessage> poll() {
        if (!fetched.hasNext()) {
            return Optional.empty();
        }
        ConsumerRecord<byte[], byte[]> record = fetched.next();
        return Optional.of(new KafkaMessage(record, new TopicPartition(record.topic(), record.partition())));
    }

    @Override
    public void commit() {
        try {
            Objects.requireNonNull(consumer).commitSync(Map.copyOf(settled));
            lastAnswerAt = host.elapsed();
        } catch (RuntimeException e) {
            fail(e);
        }
        settled.clear();
    }

    @Override
    public boolean isConnected() {
        return joined;
    }

    @Override
    public void close() {
        close(GroupMembershipOperation.REMAIN_IN_GROUP, Duration.ZERO);
    }

    @Override
    public void unsubscribe(@Nullable SubscriptionDefinition next) {
        close(GroupMembershipOperation.LEAVE_GROUP, Duration.ofSeconds(3));
    }

    private void close(GroupMembershipOperation membership, Duration timeout) {
        try {
            if (consumer != null) {
                consumer.close(CloseOptions.groupMembershipOperation(membership).withTimeout(timeout));
            }
        } catch (RuntimeException e) {
            LOG.debug("A Kafka consumer did not close in good order: {}", describe(e));
        }
        clients = null;
        consumer = null;
        fetched = Collections.emptyIterator();
        unchecked.clear();
        joined = false;
    }

    private final class KafkaMessage extends IncomingMessage {
        private final ConsumerRecord<byte[], byte[]> record;
        private final TopicPartition partition;

        KafkaMessage(ConsumerRecord<byte[], byte[]> record, TopicPartition partition) {
            super(
                    partition + "@" + record.offset(),
                    record.value() == null ? new byte[0] : record.value(),
                    null,
                    record.topic());
            this.record = record;
            this.partition = partition;
        }

        /** A record without a value is a tombstone. */
        @Override
        public boolean isIgnored() {
            return record.value() == null;
        }

        /** A topic that is made anew gives the same offsets to other messages, and a new input or group may read them again. */
        @Override
        public OptionalLong mark(boolean timed) {
            return OptionalLong.of(new Digest()
                    .add(name)
                    .add(String.valueOf(source.group()))
                    .add(origin)
                    .add(record.timestamp())
                    .add(body)
                    .toLong());
        }

        @Override
        public boolean mayBeRedelivery() {
            return true;
        }

        @Override
        public Optional<Reading> admit(Reading reading, int index) {
            return withId(reading, origin, index);
        }

        @Override
        public void settle(boolean readable) {
            settled.put(partition, new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), ""));
        }
    }
}
