package io.meerkat.replication.testing;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Topic;
import io.meerkat.messages.Message;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.MessageHandler;
import io.meerkat.replication.following.StateMachine;
import io.meerkat.replication.outbox.Acknowledgements;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Makes a follower out of lambdas, for tests that need only a little of a {@link StateMachine}. */
public final class FollowerBuilder {

    /** The part of a state machine that SYNC uses. */
    public interface SharedState {
        void writeTo(OutputStream out, Runnable release) throws IOException;

        void replaceFrom(InputStream in, Bookmark bookmark) throws IOException;
    }

    private final Followers followers;
    private final String name;
    private final Topic topic;
    private final Map<Class<?>, BiConsumer<Message, Delivery>> handlers = new LinkedHashMap<>();
    private Supplier<Bookmark> start;
    private Duration checkpointEvery = Duration.ofSeconds(30);
    private Consumer<Bookmark> checkpoint;
    private Consumer<Gap> onGap = gap -> {};
    private Runnable onCaughtUp = () -> {};

    public FollowerBuilder(Followers followers, MemoryBookmarks bookmarks, String name, Topic topic) {
        this.followers = followers;
        this.name = name;
        this.topic = topic;
        this.start = () -> bookmarks.load(name);
        this.checkpoint = bookmark -> bookmarks.save(name, bookmark);
    }

    public <M extends Message> FollowerBuilder on(Class<M> type, BiConsumer<? super M, Delivery> handler) {
        handlers.put(type, (message, delivery) -> handler.accept(type.cast(message), delivery));
        return this;
    }

    public FollowerBuilder from(Supplier<Bookmark> start) {
        this.start = start;
        return this;
    }

    public FollowerBuilder checkpoint(Duration every, Consumer<Bookmark> checkpoint) {
        this.checkpointEvery = every;
        this.checkpoint = checkpoint;
        return this;
    }

    public FollowerBuilder onGap(Consumer<Gap> onGap) {
        this.onGap = onGap;
        return this;
    }

    public FollowerBuilder onCaughtUp(Runnable onCaughtUp) {
        this.onCaughtUp = onCaughtUp;
        return this;
    }

    public Follower register() {
        return followers.follow(name, topic, new Handler());
    }

    public Follower register(SharedState state) {
        return followers.follow(name, topic, new Replicated(state));
    }

    /** Follows a topic that outboxes write to. The follower has no state to give. */
    public Follower acknowledging(Replica replica, Runnable flush) {
        var none = new SharedState() {
            @Override
            public void writeTo(OutputStream out, Runnable release) {}

            @Override
            public void replaceFrom(InputStream in, Bookmark bookmark) {}
        };
        return Acknowledgements.follow(name, topic, new Replicated(none), flush, replica, followers);
    }

    private class Handler implements MessageHandler {
        @Override
        public boolean reads(Class<? extends Message> type) {
            return handlers.keySet().stream().anyMatch(read -> read.isAssignableFrom(type));
        }

        @Override
        public void apply(Message message, Delivery delivery) {
            handlers.entrySet().stream()
                    .filter(entry -> entry.getKey().isInstance(message))
                    .findFirst()
                    .orElseThrow()
                    .getValue()
                    .accept(message, delivery);
        }

        @Override
        public Bookmark resume() {
            return start.get();
        }

        @Override
        public void checkpoint(Bookmark bookmark) {
            checkpoint.accept(bookmark);
        }

        @Override
        public Duration checkpointEvery() {
            return checkpointEvery;
        }

        @Override
        public void onGap(Gap gap) {
            onGap.accept(gap);
        }

        @Override
        public void onCaughtUp(Delivery end) {
            onCaughtUp.run();
        }
    }

    private final class Replicated extends Handler implements StateMachine {
        private final SharedState state;

        Replicated(SharedState state) {
            this.state = state;
        }

        @Override
        public void snapshot(OutputStream out, Runnable release) throws IOException {
            state.writeTo(out, release);
        }

        @Override
        public void restore(InputStream in, Bookmark bookmark) throws IOException {
            state.replaceFrom(in, bookmark);
        }
    }
}
