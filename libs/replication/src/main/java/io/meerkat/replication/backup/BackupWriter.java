package io.meerkat.replication.backup;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.zip.GZIPOutputStream;

/** Writes a {@link BackupFile}. Without {@link #finish}, the file is one that no reader accepts. Not thread-safe. */
final class BackupWriter implements Closeable {
    private final MessageDigest digest = BackupFile.newDigest();
    private final Path packed;
    private final DataOutputStream out;

    BackupWriter(Path file, String site, long takenAt) throws IOException {
        packed = file.resolveSibling(file.getFileName() + ".part");
        out = new DataOutputStream(new DigestOutputStream(
                new BufferedOutputStream(Files.newOutputStream(file), BackupFile.BUFFER_BYTES), digest));
        out.writeBytes(BackupFile.TITLE + BackupFile.FORMAT + "\n");
        out.writeUTF(site);
        out.writeLong(takenAt);
    }

    void add(String name, Path state) throws IOException {
        try (OutputStream target = Files.newOutputStream(packed);
                var zip = new GZIPOutputStream(target, BackupFile.BUFFER_BYTES)) {
            Files.copy(state, zip);
        }
        out.writeUTF(name);
        out.writeLong(Files.size(packed));
        Files.copy(packed, out);
        Files.delete(packed);
    }

    void finish() throws IOException {
        out.writeUTF("");
        out.write(digest.digest());
        out.close();
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
