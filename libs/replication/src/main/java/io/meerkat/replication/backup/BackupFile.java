package io.meerkat.replication.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.meerkat.model.BadInputException;
import io.meerkat.replication.definitions.Definitions;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/**
 * A backup file that has been found whole. It is the line {@code Meerkat backup FORMAT}, the site, the time, the parts
 * (each a name, a length and a gzipped state), an empty name, and the SHA-256 of all those.
 */
public final class BackupFile {
    static final int FORMAT = 1;
    static final String TITLE = "Meerkat backup ";
    static final int BUFFER_BYTES = 1 << 16;
    private static final Pattern FIRST_LINE = Pattern.compile(TITLE + "([1-9][0-9]{0,8})\r?\n");
    private static final int FIRST_LINE_BYTES = TITLE.length() + 11;
    private static final int CHECKSUM_BYTES = 32;

    private final Path file;
    private final String checksum;
    private final String site;
    private final long takenAt;

    /** Where each part's state begins. */
    private final Map<String, Long> parts = new LinkedHashMap<>();

    private BackupFile(Path file) throws IOException {
        this.file = file;
        int start = readFirstLine();
        long end = Files.size(file) - CHECKSUM_BYTES;
        // No length is believed before the checksum has been seen.
        this.checksum = verify(end);
        try (var channel = Files.newByteChannel(file)) {
            var in = new DataInputStream(Channels.newInputStream(channel.position(start)));
            this.site = in.readUTF();
            this.takenAt = in.readLong();
            for (String name = in.readUTF(); !name.isEmpty(); name = in.readUTF()) {
                long length = in.readLong();
                if (length < 0 || length > end - channel.position() || parts.put(name, channel.position()) != null) {
                    throw refusal("is damaged: its parts do not fit together");
                }
                channel.position(channel.position() + length);
            }
            if (channel.position() != end) {
                throw refusal("is damaged: its parts do not fit together");
            }
        }
    }

    /**
     * Reads the whole file once.
     *
     * @throws BadInputException unless it is a complete backup that this release can read
     */
    public static BackupFile open(Path file) {
        if (!Files.isRegularFile(file)) {
            throw new BadInputException(
                    file.toString(), Files.exists(file) ? "is not a file" : "there is no such file");
        }
        try {
            return new BackupFile(file);
        } catch (AccessDeniedException e) {
            throw new BadInputException(file.toString(), "this user may not read it");
        } catch (IOException e) {
            throw new BadInputException(file.toString(), "cannot be read: " + e);
        }
    }

    /** Whether the file is empty or begins as a backup does, sound or not. */
    public static boolean mayBeOne(Path file) throws IOException {
        String start = startOf(file);
        return start.startsWith(TITLE) || TITLE.startsWith(start);
    }

    public String site() {
        return site;
    }

    /** By the site's clock, in milliseconds since 1970. */
    public long takenAt() {
        return takenAt;
    }

    /** The services whose state it holds. */
    public List<String> services() {
        Stream<String> named = parts.keySet().stream().map(BackupPart::serviceOf);
        // All that a backup has of the receiver is its definitions.
        return named.map(name -> name.equals(Definitions.ALL_SERVICES) ? "receiver" : name)
                .distinct()
                .toList();
    }

    /** Tells it from any other backup. */
    String checksum() {
        return checksum;
    }

    boolean holds(String follower) {
        return !BackupPart.holding(follower, parts.keySet()).isEmpty();
    }

    /** What the follower of that name gave. Where several parts make it up, each after the first is preceded by its name. */
    DataInputStream read(String follower) throws IOException {
        List<String> names = BackupPart.holding(follower, parts.keySet());
        if (names.size() == 1) {
            return readPart(names.get(0));
        }
        var joined = new ByteArrayOutputStream();
        for (String name : names) {
            if (joined.size() > 0) {
                new DataOutputStream(joined).writeUTF(name);
            }
            try (InputStream in = readPart(name)) {
                in.transferTo(joined);
            }
        }
        return new DataInputStream(new ByteArrayInputStream(joined.toByteArray()));
    }

    private DataInputStream readPart(String name) throws IOException {
        InputStream in = Files.newInputStream(file);
        try {
            in.skipNBytes(requireNonNull(parts.get(name)));
            return new DataInputStream(new BufferedInputStream(new GZIPInputStream(in, BUFFER_BYTES)));
        } catch (IOException e) {
            in.close();
            throw e;
        }
    }

    static MessageDigest newDigest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-256", e);
        }
    }

    private static String startOf(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(FIRST_LINE_BYTES), ISO_8859_1);
        }
    }

    /** Returns its length. */
    private int readFirstLine() throws IOException {
        String start = startOf(file);
        Matcher line = FIRST_LINE.matcher(start);
        if (!line.lookingAt()) {
            throw refusal(describeStranger(start, line.hitEnd()));
        }
        if (Integer.parseInt(line.group(1)) > FORMAT) {
            throw refusal("has format " + line.group(1) + ", which only a later release of Meerkat can read");
        }
        return line.end();
    }

    private static String describeStranger(String start, boolean couldGoOn) {
        if (couldGoOn) {
            return start.isEmpty() ? "is empty" : "is cut short";
        } else if (start.startsWith("\u001f\u008b") || start.startsWith("PK")) {
            return "is not a Meerkat backup but a compressed file; unpack it first";
        } else if (start.startsWith("{")) {
            return "is not a Meerkat backup but JSON, perhaps an error that was saved in its place";
        }
        return start.replace("\0", "").contains(TITLE.substring(0, 8))
                ? "is damaged, perhaps by a program that took it for text"
                : "is not a Meerkat backup";
    }

    private String verify(long end) throws IOException {
        MessageDigest digest = newDigest();
        try (var in = new DataInputStream(Files.newInputStream(file))) {
            byte[] block = new byte[BUFFER_BYTES];
            for (long left = end; left > 0; left -= block.length) {
                int size = (int) Math.min(left, block.length);
                in.readFully(block, 0, size);
                digest.update(block, 0, size);
            }
            byte[] found = digest.digest();
            if (!MessageDigest.isEqual(found, in.readNBytes(CHECKSUM_BYTES))) {
                throw refusal("is damaged or cut short: its checksum does not match");
            }
            return HexFormat.of().formatHex(found);
        }
    }

    private BadInputException refusal(String why) {
        return new BadInputException(file.toString(), why);
    }
}
