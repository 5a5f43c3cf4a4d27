package io.meerkat.replication.definitions;

import io.meerkat.bus.Bookmark;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.following.SharedState;
import java.util.List;
import java.util.Optional;

/** One service's definitions, their earlier versions and the last deletions, as they outlive the process. */
public interface DefinitionStore extends SharedState {
    /** That a name was deleted, kept so that a stale replica cannot bring its definition back. */
    record Deletion(Kind kind, String name, String revision) {}

    /** The name of the follower whose bookmark goes with these. */
    String reader();

    List<Registered> inForce();

    List<Deletion> deletions();

    Optional<Deletion> deletion(Kind kind, String name);

    /** Newest first, from below the given version. */
    List<DefinitionVersion> versions(Kind kind, String name, int below, int limit);

    /** Returns once the entry is in force on the disk, with the bookmark. Doing it twice is harmless. */
    void put(Registered entry, Bookmark bookmark);

    /** As {@link #put}, for a deletion. */
    void delete(Deletion deletion, Bookmark bookmark);

    /** Whether the log may lack some of these. */
    boolean owesRestating();

    void owesRestating(boolean owes);
}
