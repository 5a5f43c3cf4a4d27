package io.meerkat.replication.following;

import io.meerkat.bus.Bookmark;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** What a follower has built, in a form that another replica can start from. Neither method runs beside a handler. */
public interface SharedState {
    /**
     * Writes the state as it is, beginning with the version of its format.
     *
     * @param pinned may be run, on this thread, once later messages can no longer change what is written; until then
     *     the follower stands still
     */
    void writeTo(OutputStream out, Runnable pinned) throws IOException;

    /**
     * Replaces the state with a peer's, or throws and leaves it as it was. State in the database must be stored in one
     * transaction with the bookmark. For state in memory, the follower's checkpoint comes next.
     */
    void replaceFrom(InputStream in, Bookmark bookmark) throws IOException;
}
