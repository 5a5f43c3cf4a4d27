package io.meerkat.service.recovery;

import io.meerkat.messages.Trouble;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.trouble.TroubleReporter;
import io.meerkat.service.database.DatabaseFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** Raises an alarm once a damaged database has been rebuilt, and names what could not be brought back. Thread-safe. */
public final class RebuildReport {
    private record PossibleLoss(Follower follower, String loss) {}

    private final DatabaseFile file;
    private final String key;
    private final Followers followers;
    private final TroubleReporter troubles;
    private final List<PossibleLoss> possibleLosses = new CopyOnWriteArrayList<>();
    private boolean done;

    RebuildReport(DatabaseFile file, String key, Followers followers, TroubleReporter troubles) {
        this.file = file;
        this.key = key;
        this.followers = followers;
        this.troubles = troubles;
    }

    /** Names what is lost if the follower has to rebuild its tables from a stream whose start is gone, with no peer. */
    public void mayLose(Follower follower, String loss) {
        possibleLosses.add(new PossibleLoss(follower, loss));
    }

    /** Reports once every follower has caught up, since only then are the losses known. */
    synchronized void step() {
        if (done || !followers.all().stream().allMatch(Follower::isCaughtUp)) {
            return;
        }
        try {
            Optional<DatabaseFile.DamagedFile> damaged = file.beingRebuiltFrom();
            damaged.ifPresent(found -> troubles.note(Trouble.Kind.DATABASE_REBUILT, key, describe(found)));
            file.rebuilt();
            done = true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String describe(DatabaseFile.DamagedFile damaged) {
        List<String> losses = possibleLosses.stream()
                .filter(possible -> possible.follower().hasMissedMessages())
                .map(PossibleLoss::loss)
                .toList();
        return "the database was set aside as " + damaged.file() + " because " + damaged.reason()
                + ", and has been rebuilt"
                + (losses.isEmpty()
                        ? " in full"
                        : ", except for what the streams no longer hold: " + String.join("; ", losses));
    }
}
