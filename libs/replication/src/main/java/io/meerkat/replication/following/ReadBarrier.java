package io.meerkat.replication.following;

import io.meerkat.bus.Bus;
import io.meerkat.bus.MessageId;
import io.meerkat.bus.Topic;
import io.meerkat.model.value.Json;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/**
 * Finds out what a read must wait for so that it shows every write that any replica has answered, and does so without
 * writing to a stream or a disk. RabbitMQ cannot be asked for the end of a stream. So this asks each live process, by a
 * note, for the newest messages that it has published or read. Thread-safe.
 */
final class ReadBarrier {

    private static final Logger LOG = LoggerFactory.getLogger(ReadBarrier.class);
    private static final String ADDRESS = "read-barrier";

    /** By this time, whatever a silent peer had published has reached this process's own followers. */
    private static final long ANSWER_MILLIS = 250;

    /** A message that was published longer ago has been read by some follower, or else has been lost with its stream. */
    private static final long RECENT_MILLIS = 30_000;

    private record Question(long number, String from, Topic topic) {}

    private record Answer(long number, String from, List<String> newest) {}

    private final Replica replica;
    private final Bus bus;
    private final Function<Topic, Stream<MessageId>> lastRead;
    private final AtomicLong questions = new AtomicLong();
    private final Map<Long, BlockingQueue<Answer>> answers = new ConcurrentHashMap<>();
    private volatile List<Bus.Subscription> listening = List.of();

    /** {@code lastRead} gives the newest message of a topic that each of this process's followers has read. */
    ReadBarrier(Replica replica, Bus bus, Function<Topic, Stream<MessageId>> lastRead) {
        this.replica = replica;
        this.bus = bus;
        this.lastRead = lastRead;
    }

    void start() {
        if (!replica.isAlone()) {
            listening = List.of(
                    listen(ADDRESS, Question.class, this::answer),
                    listen(addressOf(replica.id()), Answer.class, this::collect));
        }
    }

    void stop() {
        listening.forEach(Bus.Subscription::close);
    }

    /** The messages that a follower of the topic must have passed. It waits for the peers' answers. */
    Set<MessageId> newest(Topic topic) throws InterruptedException {
        Set<MessageId> newest = replica.isAlone() ? new HashSet<>() : askPeers(topic);
        knownHere(topic).forEach(newest::add);
        return newest;
    }

    private Set<MessageId> askPeers(Topic topic) throws InterruptedException {
        // A replica that has only just started cannot tell who is alive, so it waits the whole time.
        boolean peersKnown = replica.isSettled();
        Set<String> silent =
                replica.peers().stream().map(Heartbeat::replica).collect(Collectors.toCollection(HashSet::new));
        Set<MessageId> newest = new HashSet<>();
        long number = questions.incrementAndGet();
        var inbox = new LinkedBlockingQueue<Answer>();
        answers.put(number, inbox);
        try {
            bus.tell(ADDRESS, Json.MAPPER.writeValueAsBytes(new Question(number, replica.id(), topic)));
            long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(ANSWER_MILLIS);
            while (!peersKnown || !silent.isEmpty()) {
                Answer answer = inbox.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
                if (answer == null) {
                    break;
                }
                silent.remove(answer.from());
                answer.newest().forEach(id -> newest.add(MessageId.parse(id)));
            }
            return newest;
        } finally {
            answers.remove(number);
        }
    }

    private Stream<MessageId> knownHere(Topic topic) {
        Optional<MessageId> published =
                bus.lastStored(topic).filter(id -> replica.host().wall() - id.sentAtMillis() < RECENT_MILLIS);
        return Stream.concat(published.stream(), lastRead.apply(topic));
    }

    private void answer(Question question) {
        if (!question.from().equals(replica.id())) {
            List<String> newest =
                    knownHere(question.topic()).map(MessageId::text).toList();
            bus.tell(
                    addressOf(question.from()),
                    Json.MAPPER.writeValueAsBytes(new Answer(question.number(), replica.id(), newest)));
        }
    }

    private void collect(Answer answer) {
        Optional.ofNullable(answers.get(answer.number())).ifPresent(inbox -> inbox.add(answer));
    }

    private <T> Bus.Subscription listen(String address, Class<T> type, Consumer<T> listener) {
        return bus.listen(address, note -> {
            try {
                listener.accept(Json.MAPPER.readValue(note, type));
            } catch (JacksonException e) {
                LOG.debug("A note at {} cannot be read", address, e);
            }
        });
    }

    private static String addressOf(String replica) {
        return ADDRESS + "." + replica;
    }
}
