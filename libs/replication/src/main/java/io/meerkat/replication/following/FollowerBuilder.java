package io.meerkat.replication.following;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Topic;
import io.meerkat.messages.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a {@link Follower} is to do. Comes from {@link Followers#of}, and ends with {@link #register}. */
public final class FollowerBuilder {
    private static final Duration CHECKPOINT_EVERY = Duration.ofSeconds(30);

    final String name;
    final Topic topic;
    final Decoder decoder;
    final Map<Class<?>, BiConsumer<Message, Delivery>> handlers = new LinkedHashMap<>();
    Supplier<Bookmark> start;
    Duration checkpointEvery = CHECKPOINT_EVERY;
    Consumer<Bookmark> checkpoint;
    Consumer<Gap> onGap = gap -> {};
    Consumer<Delivery> onOther = delivery -> {};
    final List<Lease> leases = new ArrayList<>();

    @Nullable
    SharedState state;

    boolean needsEverything = true;
    Runnable onCaughtUp = () -> {};
    BooleanSupplier ready = () -> true;

    private final Map<Class<?>, BooleanSupplier> conditions = new HashMap<>();
    private final Function<String, Lease> leasing;
    private final Function<FollowerBuilder, Follower> registry;

    FollowerBuilder(
            String name,
            Topic topic,
            Decoder decoder,
            Bookmarks bookmarks,
            Function<String, Lease> leasing,
            Function<FollowerBuilder, Follower> registry) {
        this.decoder = decoder;
        this.name = name;
        this.topic = topic;
        this.leasing = leasing;
        this.registry = registry;
        this.start = () -> bookmarks.load(name);
        this.checkpoint = bookmark -> bookmarks.save(name, bookmark);
    }

    /**
     * Handles a class of message, or a family such as {@code LogRecord}; the first handler that fits gets it. Classes
     * that have none are not decoded. If a handler throws, it is offered the same message again after a pause.
     */
    public <M extends Message> FollowerBuilder on(Class<M> type, BiConsumer<? super M, Delivery> handler) {
        handlers.put(type, (message, delivery) -> handler.accept(type.cast(message), delivery));
        return this;
    }

    /** As {@link #on}, but while the condition is false these messages are passed over without being decoded. */
    public <M extends Message> FollowerBuilder onWhile(
            BooleanSupplier wanted, Class<M> type, BiConsumer<? super M, Delivery> handler) {
        conditions.put(type, wanted);
        return on(type, handler);
    }

    /** Gets the messages that have no handler, for a reader that needs only a glance at them. */
    public FollowerBuilder onOther(Consumer<Delivery> onOther) {
        this.onOther = onOther;
        return this;
    }

    /** Takes part in SYNC with the followers of the same name at other replicas. */
    public FollowerBuilder sharing(SharedState state) {
        this.state = state;
        return this;
    }

    /** A lease whose claims go through this follower's topic. Only a replica whose follower has caught up can hold it. */
    public Lease lease(String name) {
        Lease lease = leasing.apply(name);
        leases.add(lease);
        on(Message.Claim.class, (claim, delivery) -> leases.forEach(each -> each.read(claim)));
        return lease;
    }

    /** Where to begin, asked as the follower starts, or starts over. By default, what {@link Bookmarks} has under its name. */
    public FollowerBuilder from(Supplier<Bookmark> start) {
        this.start = start;
        return this;
    }

    /**
     * Replaces the default checkpoint, which saves the bookmark in {@link Bookmarks} every 30 seconds and is right only
     * if handlers have committed their work when they return. A reader that gathers state in memory stores it here,
     * together with the bookmark.
     *
     * <p>It is called at most this often, only if the follower has moved, never while a message is half handled, and
     * once more at a clean stop. If it throws, it is tried again within seconds.
     */
    public FollowerBuilder checkpoint(Duration every, Consumer<Bookmark> checkpoint) {
        this.checkpointEvery = every;
        this.checkpoint = checkpoint;
        return this;
    }

    /** Told of each gap that the follower goes on past, with no SYNC. Health and metrics report it in any case. */
    public FollowerBuilder onGap(Consumer<Gap> onGap) {
        this.onGap = onGap;
        return this;
    }

    /** For a reader that loses nothing when retention overtakes it: such a gap is neither told nor reported. */
    public FollowerBuilder mindingNoRetention() {
        this.needsEverything = false;
        return this;
    }

    /** Runs when the follower has caught up: after its start, and again after each gap or SYNC. */
    public FollowerBuilder onCaughtUp(Runnable onCaughtUp) {
        this.onCaughtUp = onCaughtUp;
        return this;
    }

    /** The follower counts as still catching up while this is false. It must never wait. */
    public FollowerBuilder readyOnlyWhile(BooleanSupplier ready) {
        this.ready = ready;
        return this;
    }

    /** The follower starts with the application, or at once if that is running. */
    public Follower register() {
        return registry.apply(this);
    }

    @Nullable
    BiConsumer<Message, Delivery> handlerOf(Class<?> type) {
        for (var entry : handlers.entrySet()) {
            if (entry.getKey().isAssignableFrom(type)) {
                return conditions.getOrDefault(entry.getKey(), () -> true).getAsBoolean() ? entry.getValue() : null;
            }
        }
        return null;
    }
}
