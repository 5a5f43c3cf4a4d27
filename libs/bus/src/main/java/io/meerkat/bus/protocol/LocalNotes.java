package io.meerkat.bus.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.meerkat.bus.Bus;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes notes to the listeners of one process, on the caller's thread. Thread-safe. */
public final class LocalNotes implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LocalNotes.class);
    private static final int MAX_ADDRESS_BYTES = 255;
    private static final int MAX_NOTE_BYTES = 1 << 20;

    private final List<NoteListener> noteListeners = new CopyOnWriteArrayList<>();
    private volatile boolean closed;

    /** The limits hold on every bus, so that what runs standalone also runs on a broker. */
    public static void check(String address, byte[] note) {
        if (address.getBytes(UTF_8).length > MAX_ADDRESS_BYTES) {
            throw new IllegalArgumentException("An address may have " + MAX_ADDRESS_BYTES + " bytes: " + address);
        }
        if (note.length > MAX_NOTE_BYTES) {
            throw new IllegalArgumentException(
                    "A note may have " + MAX_NOTE_BYTES + " bytes, but the one for " + address + " has " + note.length);
        }
    }

    public void pass(String address, byte[] note) {
        for (NoteListener noteListener : noteListeners) {
            if (noteListener.address.equals(address)) {
                noteListener.hear(note);
            }
        }
    }

    public Bus.Subscription listen(String address, Consumer<byte[]> listener) {
        check(address, new byte[0]);
        if (closed) {
            throw new IllegalStateException("The bus is closed");
        }
        var noteListener = new NoteListener(address, listener);
        noteListeners.add(noteListener);
        return noteListener;
    }

    public Set<String> addresses() {
        return noteListeners.stream().map(noteListener -> noteListener.address).collect(toSet());
    }

    @Override
    public void close() {
        closed = true;
        noteListeners.forEach(NoteListener::close);
    }

    private final class NoteListener implements Bus.Subscription {
        private final String address;
        private final Consumer<byte[]> listener;
        // Senders share this lock, since listeners that answer each other would deadlock on plain locks.
        private final ReentrantReadWriteLock hearing = new ReentrantReadWriteLock();
        private volatile boolean ended;

        NoteListener(String address, Consumer<byte[]> listener) {
            this.address = address;
            this.listener = listener;
        }

        void hear(byte[] note) {
            if (!hearing.readLock().tryLock()) {
                return;
            }
            try {
                if (!ended) {
                    listener.accept(note);
                }
            } catch (RuntimeException e) {
                LOG.error("A listener at {} failed", address, e);
            } finally {
                hearing.readLock().unlock();
            }
        }

        @Override
        public void close() {
            ended = true;
            // A listener that closes its own subscription cannot wait for itself.
            Lock idle = hearing.getReadHoldCount() == 0 ? hearing.writeLock() : hearing.readLock();
            idle.lock();
            try {
                noteListeners.remove(this);
            } finally {
                idle.unlock();
            }
        }
    }
}
