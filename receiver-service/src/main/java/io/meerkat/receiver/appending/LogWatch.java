package io.meerkat.receiver.appending;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Topic;
import io.meerkat.host.Worker;
import io.meerkat.messages.Message;
import io.meerkat.receiver.spool.SpoolPosition;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.Lease;
import io.meerkat.replication.following.MessageHandler;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the log to see what receivers have written. This receiver's own messages show how much of its spool is
 * stored, and the others' tell {@link Pacing} how far they have got.
 */
final class LogWatch implements MessageHandler {
    private static final Logger LOG = LoggerFactory.getLogger(LogWatch.class);

    /** A restart after a crash sends about this much again. */
    private static final Duration SAVE_EVERY = Duration.ofSeconds(10);

    private static final int LIVES_REMEMBERED = 8;

    final SpoolProgress progress;
    final Pacing pacing = new Pacing();
    final List<String> earlierLives;

    /**
     * The receivers' lease uses this follower, which saves another reader of the whole log. Nobody claims it until it
     * is wanted.
     */
    final Lease lease;

    private final Path folder;
    private final Stamper stamper;
    private final Worker worker;
    private final List<String> lives;
    private final Bookmark start;

    /** Whether the worker waits for something that the log may show. */
    private volatile boolean wanted;

    LogWatch(Followers followers, Path folder, SpoolPosition place, Stamper stamper, Worker worker) {
        this.folder = folder;
        this.stamper = stamper;
        this.worker = worker;
        this.progress = new SpoolProgress(place.logged());
        this.earlierLives = place.lives();
        this.lives = Stream.concat(earlierLives.stream(), Stream.of(stamper.life()))
                .skip(Math.max(0, earlierLives.size() + 1 - LIVES_REMEMBERED))
                .toList();
        this.start = new Bookmark(place.bookmark());
        checkpoint(start);
        this.lease = followers.follow("receiver.spool", Topic.LOG, this).lease(LogAppender.LEASE);
        lease.onlyWhile(() -> false);
    }

    /** Only the first bytes of a message matter here, so none is decoded. */
    @Override
    public boolean reads(Class<? extends Message> type) {
        return false;
    }

    @Override
    public void apply(Message message, Delivery delivery) {
        skip(delivery);
    }

    @Override
    public Bookmark resume() {
        return start;
    }

    @Override
    public Duration checkpointEvery() {
        return SAVE_EVERY;
    }

    /** What retention took shows as a hole, when the next message of this process comes back. */
    @Override
    public boolean needsEveryMessage() {
        return false;
    }

    void wakeOnNews(boolean wanted) {
        this.wanted = wanted;
    }

    @Override
    public void skip(Delivery delivery) {
        MessageHead head = MessageHead.of(delivery.body());
        if (head == null) {
            return;
        }
        String sender = head.stamp().receiver();
        if (sender.equals(stamper.life())) {
            progress.echo(delivery.body(), head.stamp().elapsed(), stamper.now());
        } else if (!earlierLives.contains(sender)) {
            pacing.hear(head, stamper.now());
        }
        if (wanted || progress.isLacking()) {
            worker.wake();
        }
    }

    @Override
    public void onGap(Gap gap) {
        progress.rewound();
        worker.wake();
    }

    @Override
    public void checkpoint(Bookmark bookmark) {
        try {
            new SpoolPosition(bookmark.text(), progress.logged(), lives).save(folder);
        } catch (IOException e) {
            LOG.warn("Cannot save the spool's place in the log, so a restart would send more again: {}", e.toString());
        }
    }
}
