package io.meerkat.forwarder.store;

import io.meerkat.bus.Bookmark;
import io.meerkat.messages.Message;
import io.meerkat.messages.Position;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * Composite events in numbered rows, named notes, and the follower's bookmark. Each write is one transaction. A crash
 * may undo the last few that were not flushed. Thread-safe.
 */
public interface ForwarderStore {
    /** The follower whose bookmark this keeps. */
    String READER = "forwarder.composites";

    /** Adds rows numbered from {@code firstSeq} on, and puts the notes. */
    void append(long firstSeq, List<Message.Composite> composites, long storedAt, Map<String, byte[]> notes);

    /** The numbers of those that it has. */
    Map<String, Long> seqsOf(Collection<String> ids);

    /** The first row whose position is this or later. */
    OptionalLong firstFrom(Position position);

    /** In order, from rows above {@code after} and not above {@code upTo}. */
    List<Message.Composite> read(CompositeFilter filter, long after, long upTo, int atMost);

    /** Newest first, from rows not above {@code upTo}. */
    List<Message.Composite> readBack(CompositeFilter filter, long upTo, int atMost);

    long count(CompositeFilter filter, long after);

    /** When each of the first rows was stored, by number. */
    NavigableMap<Long, Long> oldest(int atMost);

    void removeUpTo(long seq);

    /** Those whose names start like this, in order of name. */
    Map<String, byte[]> notes(String prefix);

    Optional<byte[]> note(String name);

    void putNotes(Map<String, byte[]> notes);

    void removeNote(String name);

    Bookmark bookmark();

    void save(Bookmark bookmark);

    /** Forces all that was written to the disk. */
    void flush();

    /** Writes the rows and notes as they are now. Runs {@code pinned} once later writes can no longer show. */
    void writeTo(OutputStream out, Runnable pinned) throws IOException;

    /** Replaces everything, durably, unless this or {@code check} throws. That is given each of the new notes. */
    void replaceFrom(InputStream in, Bookmark bookmark, Consumer<byte[]> check) throws IOException;
}
