package io.meerkat.replication.outbox;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Topic;
import io.meerkat.host.Worker;
import io.meerkat.messages.BatchHeader;
import io.meerkat.model.value.Node;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.SharedState;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/**
 * The reading end of {@link Outbox}s: it keeps each sender's items in order, and tells the senders in heartbeats what
 * is safely stored. Repeats are the reader's to drop, since several senders have the same items. Thread-safe.
 */
public final class Acknowledgements {
    private static final int MOST_SENDERS = 32;
    private static final long FLUSH_EVERY_MILLIS = 2_000;

    /**
     * Where one sender's items have got to.
     *
     * @param known whether all before {@code next} were seen to arrive, rather than taken on trust
     */
    private record Chain(long next, boolean known, boolean hole) {}

    private final Replica replica;
    private final BooleanSupplier following;
    private final Runnable flush;
    private final Worker worker;
    private final Map<String, Chain> chains = new LinkedHashMap<>();
    private boolean trusting;
    private volatile Map<String, Heartbeat.Receipt> given = Map.of();

    /**
     * @param following whether the reader has caught up; senders wait only for one that has
     * @param flush forces to disk all that the reader has stored
     */
    public Acknowledgements(Replica replica, Topic topic, BooleanSupplier following, Runnable flush) {
        this.replica = replica;
        this.following = following;
        this.flush = flush;
        this.worker = replica.host().worker("receipts-" + Node.spelling(topic), this::step);
        replica.contribute(draft -> {
            if (following.getAsBoolean()) {
                draft.receipts().put(topic, given);
            }
        });
    }

    /** Runs {@code store} for a message of so many items, unless earlier ones are missing: then all will come again. */
    public void receive(BatchHeader waybill, int items, Runnable store) {
        if (admits(waybill)) {
            store.run();
            stored(waybill, items);
        }
    }

    /** Call this when retention has overtaken the reader. Until it has caught up, senders are taken on trust. */
    public synchronized void forget() {
        chains.clear();
        trusting = true;
    }

    /** What to store in place of a bookmark, so that a tail which is lost while the process is down is noticed too. */
    public synchronized Bookmark mark(Bookmark bookmark) {
        var text = new StringJoiner("\n").add(bookmark.text());
        chains.forEach((sender, chain) -> {
            if (chain.known()) {
                text.add(chain.next() + " " + sender);
            }
        });
        return new Bookmark(text.toString());
    }

    /** Takes back what {@link #mark} added, and returns the bookmark itself. */
    public synchronized Bookmark resume(Bookmark marked) {
        chains.clear();
        trusting = false;
        List<String> lines = marked.text().lines().toList();
        lines.stream()
                .skip(1)
                .map(line -> line.split(" ", 2))
                .forEach(chain -> chains.put(chain[1], new Chain(Long.parseLong(chain[0]), true, false)));
        return lines.isEmpty() ? Bookmark.START : new Bookmark(lines.get(0));
    }

    /** The reader's state for SYNC, together with how far each sender has got in it. */
    public SharedState with(SharedState state) {
        return new SharedState() {
            @Override
            public void writeTo(OutputStream out, Runnable pinned) throws IOException {
                new DataOutputStream(out).writeUTF(mark(Bookmark.START).text());
                state.writeTo(out, pinned);
            }

            @Override
            public void replaceFrom(InputStream in, Bookmark bookmark) throws IOException {
                var marked = new Bookmark(bookmark.text() + new DataInputStream(in).readUTF());
                state.replaceFrom(in, marked);
                resume(marked);
            }
        };
    }

    public void start() {
        if (!replica.isAlone()) {
            worker.start();
        }
    }

    public void stop() {
        worker.close();
    }

    private synchronized boolean admits(BatchHeader waybill) {
        trusting &= !following.getAsBoolean();
        Chain chain = chains.getOrDefault(waybill.sender(), trusting ? null : new Chain(0, true, false));
        if (chain == null || !chain.known() || waybill.first() <= Math.max(chain.next(), waybill.oldest())) {
            return true;
        }
        chains.put(waybill.sender(), new Chain(chain.next(), true, true));
        worker.wake();
        return false;
    }

    private synchronized void stored(BatchHeader waybill, int items) {
        Chain before = chains.remove(waybill.sender());
        long next = Math.max(waybill.oldest(), before == null ? 0 : before.next());
        chains.put(
                waybill.sender(),
                waybill.first() <= next
                        ? new Chain(Math.max(next, waybill.first() + items), true, false)
                        : new Chain(next, false, true));
        if (chains.size() > MOST_SENDERS) {
            chains.remove(chains.keySet().iterator().next());
        }
    }

    private synchronized Map<String, Heartbeat.Receipt> due() {
        Map<String, Heartbeat.Receipt> due = new TreeMap<>();
        chains.forEach((sender, chain) -> due.put(sender, new Heartbeat.Receipt(chain.next(), chain.hole())));
        return due;
    }

    private long step() {
        Map<String, Heartbeat.Receipt> due = due();
        if (!due.equals(given)) {
            flush.run();
            given = due;
        }
        return FLUSH_EVERY_MILLIS;
    }
}
