package io.meerkat.replication.testing;

import io.meerkat.bus.Topic;
import io.meerkat.bus.protocol.StoredMessage;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import io.meerkat.replication.cluster.Heartbeat;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Predicate;

/** A simulated broker. It repeats and delays messages, drops notes, and on demand stops, forgets or loses a tail. */
public final class Broker {
    private final World world;
    private final Map<Topic, StoredStream> streams = new EnumMap<>(Topic.class);
    private final List<Connection> connections = new ArrayList<>();
    private final IdentityHashMap<byte[], Message> decoded = new IdentityHashMap<>();
    private boolean running = true;
    private boolean unruly;
    private boolean oneProcess;
    private byte[] lastHeartbeat;
    private Optional<Heartbeat> lastPresence;
    private Consumer<StoredMessage> watcher = entry -> {};

    public Broker(World world) {
        this.world = world;
        for (Topic topic : Topic.values()) {
            streams.put(topic, new StoredStream());
        }
    }

    public Connection connect(Life life) {
        var connection = new Connection(world, this, life);
        connections.add(connection);
        life.onDeath(() -> world.after(0, () -> connections.remove(connection)));
        return connection;
    }

    /** Has it stand for the embedded log, which no other process can reach. Call it before a machine starts. */
    public void serveOneProcess() {
        oneProcess = true;
    }

    boolean hasOneProcess() {
        return oneProcess;
    }

    /** While true, some messages are stored twice or take long, and some notes are lost. */
    public void unruly(boolean unruly) {
        this.unruly = unruly;
    }

    /** Is told of each message as it is stored. */
    public void watch(Consumer<StoredMessage> watcher) {
        this.watcher = watcher;
    }

    public void stop() {
        running = false;
    }

    public void start() {
        running = true;
        connections.forEach(Connection::resume);
    }

    public boolean isRunning() {
        return running;
    }

    /** Loses what was stored in the last moments, as a power cut does. */
    public void loseTail(Topic topic, long millis) {
        streams.get(topic).cutFrom(world.now() - millis);
    }

    /** Has retention remove all but the last moments. */
    public void retain(Topic topic, long millis) {
        streams.get(topic).retainFrom(world.now() - millis);
    }

    /** Has retention remove the whole segments from before the last moments. */
    public void retainSegments(Topic topic, long millis) {
        streams.get(topic).retainSegmentsFrom(world.now() - millis);
    }

    /** What a topic holds now, repeats included. */
    public <M extends Message> List<M> messages(Topic topic, Class<M> type) {
        return streams.get(topic).entries().stream()
                .filter(entry -> !entry.stamp().isProbe())
                .flatMap(entry -> Wire.decode(entry.body(), type::isAssignableFrom).stream())
                .map(type::cast)
                .toList();
    }

    StoredStream stream(Topic topic) {
        return streams.get(topic);
    }

    void store(Topic topic, LongFunction<StoredMessage> entry) {
        streams.get(topic).append(entry, world.now());
        Optional.of(entry.apply(0)).filter(stored -> !stored.stamp().isProbe()).ifPresent(watcher);
        if (misbehaves(20)) {
            streams.get(topic).append(entry, world.now());
        }
        connections.forEach(connection -> connection.offer(topic));
    }

    void pass(String address, byte[] note) {
        for (Connection connection : connections) {
            if (!misbehaves(50)) {
                connection.hear(address, note);
            }
        }
    }

    /** Every replica hears the same heartbeat at the same moment, and reading it is most of the work of an idle site. */
    @SuppressWarnings("ReferenceEquality")
    Optional<Heartbeat> read(byte[] heartbeat) {
        if (heartbeat != lastHeartbeat) {
            lastPresence = Heartbeat.read(heartbeat);
            lastHeartbeat = heartbeat;
        }
        return lastPresence;
    }

    /** Each message is read by several replicas, and decoded for the first that wants it. */
    Optional<Message> decode(byte[] body, Predicate<Class<? extends Message>> wanted) {
        Message known = decoded.get(body);
        if (known != null) {
            return wanted.test(known.getClass()) ? Optional.of(known) : Optional.empty();
        }
        Optional<Message> message = Wire.decode(body, wanted);
        message.ifPresent(first -> decoded.put(body, first));
        return message;
    }

    long delay() {
        return misbehaves(40) ? world.random().nextLong(300) : world.random().nextLong(1, 4);
    }

    private boolean misbehaves(int oneIn) {
        return unruly && world.random().nextInt(oneIn) == 0;
    }
}
