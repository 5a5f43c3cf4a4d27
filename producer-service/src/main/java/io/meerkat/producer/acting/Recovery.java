package io.meerkat.producer.acting;

import io.meerkat.bus.Bookmark;
import io.meerkat.host.CannotStartException;
import io.meerkat.messages.execution.Execution;
import io.meerkat.producer.backlog.Backlog;
import io.meerkat.producer.backlog.BacklogJournal;
import io.meerkat.producer.backlog.PendingMessages;
import io.meerkat.producer.backlog.Task;
import io.meerkat.producer.backlog.TaskState;
import io.meerkat.producer.history.ExecutionHistory;
import io.meerkat.producer.history.HistoryRow;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Where the producer's state comes from when the journal alone cannot give it: the tables of an earlier release, a peer, a
 * backup, or the stream read again. Thread-safe.
 */
final class Recovery {
    /** Something that this replica knows, and that a peer's state must not make it forget. */
    private record Known(
            Execution execution,
            @Nullable TaskState work,
            @Nullable String event) {}

    private final Backlog backlog;
    private final BacklogJournal journal;
    private final ExecutionHistory history;
    private final StateLock state;
    private final Archiver archiver;
    private final Lifecycle lifecycle;
    private final ActionRecords records;
    private final ResultPublisher results;
    private final ClockAdjuster clock;
    private final ReplicaRole role;
    private final long retention;

    Recovery(
            Backlog backlog,
            BacklogJournal journal,
            ExecutionHistory history,
            StateLock state,
            Archiver archiver,
            Lifecycle lifecycle,
            ActionRecords records,
            ResultPublisher results,
            ClockAdjuster clock,
            ReplicaRole role,
            Duration retention) {
        this.backlog = backlog;
        this.journal = journal;
        this.history = history;
        this.state = state;
        this.archiver = archiver;
        this.lifecycle = lifecycle;
        this.records = records;
        this.results = results;
        this.clock = clock;
        this.role = role;
        this.retention = retention.toMillis();
    }

    /** Brings the journal and the history in line. Call it once, before anything else runs. */
    void start() {
        Optional<Backlog> earlier = history.format1();
        if (earlier.isPresent()) {
            if (!journal.install(journal.copyOf(earlier.get()), () -> {}, () -> {})) {
                throw new CannotStartException(
                        "The producer's state cannot be migrated: "
                                + journal.failure().orElse(""),
                        "Make room on the disk. Nothing has been lost.");
            }
            history.adopt(journal.generation());
        }
        long lastSeq = history.lastSeq();
        boolean matching = history.generation().equals(journal.generation());
        boolean sound = earlier.isPresent() || (journal.wasWhole() && matching);
        if (!sound) {
            archiver.startRebuilding(lastSeq > 0);
        }
        state.run(() -> {
            backlog.passNumber(lastSeq);
            if (!sound) {
                // With no bookmark, the follower copies a peer's state, or else reads all that the stream still has.
                backlog.setBookmark(Bookmark.START);
            }
            if (!matching) {
                backlog.partFromHistory(lastSeq);
            }
            backlog.addLife(role.id());
            role.setLives(backlog.lives());
            lifecycle.restore();
            repeatRecords();
        });
        if (journal.commit() && !matching) {
            history.adopt(journal.generation());
        }
    }

    /** For when the stream may have lost them. The caller holds the state's lock. */
    void repeatRecords() {
        if (!role.isAlone()) {
            news().forEach(task -> records.repeat(task.id()));
        }
    }

    void writeTo(OutputStream target, Runnable pinned) throws IOException {
        ReentrantLock moving = archiver.moving();
        Runnable release = () -> {
            if (moving.isHeldByCurrentThread()) {
                moving.unlock();
                pinned.run();
            }
        };
        moving.lock();
        try {
            var out = new DataOutputStream(target);
            out.writeInt(BacklogJournal.FORMAT);
            journal.writeTo(out);
            history.writeTo(out, release);
        } finally {
            release.run();
        }
    }

    void replaceFrom(InputStream source, Bookmark bookmark) throws IOException {
        var in = new DataInputStream(new BufferedInputStream(source));
        in.mark(Integer.BYTES);
        int format = in.readInt();
        BacklogJournal.requireKnown(format);
        archiver.moving().lock();
        try {
            BacklogJournal.Copy copy;
            if (format == BacklogJournal.FORMAT) {
                copy = journal.readFrom(in);
                history.replaceFrom(in);
            } else {
                in.reset();
                history.replaceFromFormat1(in, bookmark);
                copy = journal.copyOf(history.format1().orElseGet(Backlog::new));
            }
            install(copy, bookmark);
        } finally {
            archiver.moving().unlock();
        }
    }

    private void install(BacklogJournal.Copy copy, Bookmark bookmark) {
        long lastSeq = history.lastSeq();
        List<HistoryRow> theirs = history.ofComposites(
                state.call(() -> news().stream()
                        .map(task -> task.execution().cause().compositeId())
                        .toList()),
                0);
        List<Known> own = new ArrayList<>();
        List<PendingMessages.PendingMessage> composites = new ArrayList<>();
        List<PendingMessages.PendingMessage> outcomes = new ArrayList<>();
        boolean saved = journal.install(
                copy,
                () -> {
                    news().forEach(task -> own.add(
                            task.isOpen()
                                    ? new Known(task.execution(), task.work(), task.event())
                                    : new Known(task.execution(), null, null)));
                    composites.addAll(backlog.composites().after(0, Integer.MAX_VALUE));
                    outcomes.addAll(backlog.outcomes().after(0, Integer.MAX_VALUE));
                },
                () -> {
                    backlog.setBookmark(bookmark);
                    backlog.passNumber(lastSeq);
                    composites.forEach(pending -> backlog.composites().add(pending.json()));
                    outcomes.forEach(pending -> backlog.outcomes().add(pending.json()));
                    results.startOver();
                    archiver.recall(theirs);
                    lifecycle.restore();
                    own.forEach(known -> lifecycle.keep(known.execution(), known.work(), known.event()));
                    repeatRecords();
                });

        if (saved) {
            history.adopt(copy.generation());
        }
    }

    /** The executions in memory that have made progress, except those so old that the peers have forgotten them. */
    private List<Task> news() {
        return backlog.tasks().values().stream()
                .filter(task -> task.execution().hasBegun() || task.execution().outcome() != null)
                .filter(task -> task.changedAt() >= clock.now() - retention || records.isUnpublished(task.id()))
                .toList();
    }
}
