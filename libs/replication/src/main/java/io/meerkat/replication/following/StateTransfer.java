package io.meerkat.replication.following;

import io.meerkat.bus.Bookmark;
import io.meerkat.messages.Message;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Takes a snapshot of one follower's state machine, or restores one, between two messages. Thread-safe. */
public final class StateTransfer {
    /** Begins the id of a marker that a copy must lie beyond. */
    static final String BARRIER = "copy-";

    private static final int BARRIERS_REMEMBERED = 64;

    /** Where a follower that has no state turns when no peer has one to give. */
    public interface Fallback {
        /** Is called until it returns true, and the follower reads nothing before. If it throws, the follower stops. */
        boolean fill(StateTransfer transfer) throws IOException;
    }

    private final String name;
    private final StateMachine machine;
    private final MessageDispatch dispatch;
    private final ReentrantLock handlerLock;
    private final BooleanSupplier following;
    private final Deque<String> barriers = new ArrayDeque<>();
    private volatile @Nullable Fallback fallback;
    private volatile boolean fallingBack;
    private volatile boolean filled;

    StateTransfer(
            String name,
            StateMachine machine,
            MessageDispatch dispatch,
            ReentrantLock handlerLock,
            BooleanSupplier following) {
        this.name = name;
        this.machine = machine;
        this.dispatch = dispatch;
        this.handlerLock = handlerLock;
        this.following = following;
    }

    /** The name of the follower. */
    public String name() {
        return name;
    }

    /** Whether nothing is stored for it. Ask before the followers start. */
    public boolean startsBlank() {
        return machine.resume().equals(Bookmark.START);
    }

    /** Whether it has been given a state since the process started. */
    public boolean isFilled() {
        return filled;
    }

    /** Call it before the followers start. */
    public void fallBackOn(Fallback fallback) {
        this.fallback = fallback;
    }

    /** Takes what a {@link StateCopy} holds, and returns once that is stored. */
    public void restore(DataInputStream in) throws IOException {
        install(in);
        String failure = dispatch.failure();
        if (failure != null) {
            throw new IOException(name + " " + failure);
        }
    }

    void install(DataInputStream in) throws IOException {
        handlerLock.lock();
        try {
            var bookmark = new Bookmark(in.readUTF());
            machine.restore(in, bookmark);
            dispatch.moveTo(bookmark, false);
            dispatch.checkpoint();
            filled = true;
        } finally {
            handlerLock.unlock();
        }
    }

    void give(DataOutputStream out) throws IOException {
        handlerLock.lock();
        Runnable release = () -> {
            if (handlerLock.isHeldByCurrentThread()) {
                handlerLock.unlock();
            }
        };
        try {
            if (!isFollowing() || !dispatch.isBetweenMessages()) {
                throw new IOException(name + " is not following its stream");
            }
            out.writeUTF(dispatch.bookmark().text());
            machine.snapshot(out, release);
        } finally {
            release.run();
        }
    }

    boolean isFollowing() {
        return following.getAsBoolean();
    }

    boolean isFallingBack() {
        return fallingBack;
    }

    /** Turns to the fallback, since no peer can help. Says whether the follower may go on. */
    boolean fallBack() throws IOException {
        Fallback last = fallback;
        fallingBack = last != null && (fallingBack || !filled) && !last.fill(this);
        fallback = fallingBack ? last : null;
        return !fallingBack;
    }

    /** Says whether a copy may be waiting for this message. */
    boolean met(Message message) {
        if (!(message instanceof Message.Marker marker) || !marker.id().startsWith(BARRIER)) {
            return false;
        }
        synchronized (barriers) {
            barriers.add(marker.id());
            if (barriers.size() > BARRIERS_REMEMBERED) {
                barriers.remove();
            }
        }
        return true;
    }

    /** An empty id stands for no barrier. */
    boolean isBeyond(String barrier) {
        synchronized (barriers) {
            return barrier.isEmpty() || barriers.contains(barrier);
        }
    }
}
