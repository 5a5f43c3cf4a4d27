package io.meerkat.receiver.appending;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Topic;
import io.meerkat.host.Worker;
import io.meerkat.receiver.spool.SpoolPosition;
import io.meerkat.replication.following.FollowerBuilder;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.Lease;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the log for what receivers wrote: this one's messages go to the read-back, the others' to the pacing. */
final class LogWatch {
    private static final Logger LOG = LoggerFactory.getLogger(LogWatch.class);

    /** A restart after a crash sends about this much again. */
    private static final Duration SAVE_EVERY = Duration.ofSeconds(10);

    private static final int LIVES_REMEMBERED = 8;

    final SpoolProgress readBack;
    final Pacing pacing = new Pacing();
    final List<String> earlierLives;

    /** It rides on this follower to spare a reader of the whole log. Nobody claims it until it is wanted. */
    final Lease lease;

    private final Path folder;
    private final Stamper stamper;
    private final Worker worker;
    private final List<String> lives;

    /** Whether the worker waits for something that the log may show. */
    private volatile boolean wanted;

    LogWatch(Followers followers, Path folder, SpoolPosition place, Stamper stamper, Worker worker) {
        this.folder = folder;
        this.stamper = stamper;
        this.worker = worker;
        this.readBack = new SpoolProgress(place.logged());
        this.earlierLives = place.lives();
        this.lives = Stream.concat(earlierLives.stream(), Stream.of(stamper.life()))
                .skip(Math.max(0, earlierLives.size() + 1 - LIVES_REMEMBERED))
                .toList();
        var start = new Bookmark(place.bookmark());
        save(start);
        FollowerBuilder plan = followers.of("receiver.spool", Topic.LOG);
        this.lease = plan.lease(LogAppender.LEASE);
        lease.onlyWhile(() -> false);
        plan.from(() -> start)
                .onOther(this::glance)
                // What retention took shows as a hole, when the next message of this life comes back.
                .mindingNoRetention()
                .onGap(gap -> rewound())
                .checkpoint(SAVE_EVERY, this::save)
                .register();
    }

    void wakeOnNews(boolean wanted) {
        this.wanted = wanted;
    }

    private void glance(Delivery delivery) {
        MessageHead heading = MessageHead.of(delivery.body());
        if (heading == null) {
            return;
        }
        String sender = heading.stamp().receiver();
        if (sender.equals(stamper.life())) {
            readBack.echo(delivery.body(), heading.stamp().elapsed(), stamper.now());
        } else if (!earlierLives.contains(sender)) {
            pacing.hear(heading, stamper.now());
        }
        if (wanted || readBack.isLacking()) {
            worker.wake();
        }
    }

    private void rewound() {
        readBack.rewound();
        worker.wake();
    }

    private void save(Bookmark bookmark) {
        try {
            new SpoolPosition(bookmark.text(), readBack.logged(), lives).save(folder);
        } catch (IOException e) {
            LOG.warn("Cannot save the spool's place in the log, so a restart would send more again: {}", e.toString());
        }
    }
}
