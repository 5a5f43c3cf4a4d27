package io.meerkat.decider.deciding;

import io.meerkat.bus.Bookmark;
import io.meerkat.engine.Engine;
import io.meerkat.host.CannotStartException;
import io.meerkat.storage.AtomicFile;
import io.meerkat.storage.SnapshotStore;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;

/** The decider's state on disk: a magic number, a format, its place in the log, and the {@link DeciderSnapshot}. */
final class DeciderSnapshots {
    private static final int MAGIC = 0x4d4b534e;
    private static final int FORMAT = 1;

    record Saved(DeciderSnapshot snapshot, Bookmark bookmark) {}

    private final Path folder;
    private final SnapshotStore store;

    DeciderSnapshots(Path folder) {
        this.folder = folder;
        this.store = new SnapshotStore(folder);
    }

    /** The newest sound snapshot. A damaged one is set aside, since the log can rebuild what it held. */
    Optional<Saved> load() {
        try {
            return store.load(DeciderSnapshots::read);
        } catch (Engine.NewerSnapshotException e) {
            throw new CannotStartException(
                    folder + ": " + e.getMessage(), "Start the release that wrote it, or a later one.", e);
        } catch (IOException e) {
            throw new CannotStartException(
                    "The snapshot in " + folder + " cannot be read: " + e,
                    "Check the folder's permissions and its disk.",
                    e);
        }
    }

    /** Saves a snapshot with its place in the log. {@code state} must write a {@link DeciderSnapshot}. */
    void save(AtomicFile.Content state, Bookmark bookmark) {
        try {
            store.save(file -> {
                var out = new DataOutputStream(file);
                out.writeInt(MAGIC);
                out.writeInt(FORMAT);
                out.writeUTF(bookmark.text());
                state.writeTo(out);
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Saved read(InputStream file) throws IOException {
        var in = new DataInputStream(file);
        if (in.readInt() != MAGIC) {
            throw new IOException("it is not a Meerkat snapshot");
        }
        int format = in.readInt();
        if (format != FORMAT) {
            throw new Engine.NewerSnapshotException(format);
        }
        Bookmark bookmark = new Bookmark(in.readUTF());
        return new Saved(DeciderSnapshot.readFrom(in), bookmark);
    }
}
