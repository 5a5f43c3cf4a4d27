package io.meerkat.replication.following;

import io.meerkat.bus.Bookmark;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * A replicated state machine: state that changes only by {@link #apply applying} the messages of one topic, so that
 * replicas which have read the same messages hold the same state. A replica that cannot get those messages any more
 * copies the state of a peer instead. The BoboCEP paper calls that SYNC, and a backup is made of the same snapshots.
 *
 * <p>The contract is that a machine restored from a snapshot treats every later message exactly as the original does.
 * The {@link Follower} does the rest: it keeps the position, times the checkpoints, moves snapshots between replicas,
 * and tells a request when its message has been applied.
 */
public interface StateMachine extends MessageHandler {

    /**
     * Writes the state as it is, beginning with the version of its format.
     *
     * @param release lets the follower read on before this returns. Run it, on this thread, once later messages can no
     *     longer change what is written. A machine that never runs it holds the follower until it is done.
     */
    void snapshot(OutputStream out, Runnable release) throws IOException;

    /**
     * Replaces the state with a snapshot that was taken at the bookmark, or throws and leaves it as it was. State in the
     * database must be stored in one transaction with the bookmark. For state in memory, a checkpoint comes next.
     */
    void restore(InputStream in, Bookmark bookmark) throws IOException;
}
