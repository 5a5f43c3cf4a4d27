package io.meerkat.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.meerkat.formats.Limits;
import io.meerkat.model.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The characters of a file or body, whatever its encoding and compression, with its start available for a look ahead.
 * A failure of the stream itself is an {@link UncheckedIOException}. Closing this leaves the stream open.
 */
public final class Text extends Reader {
    private static final int HEAD = 64 << 10;

    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset=\"?([\\w.:-]+)");

    private final @Nullable GzipDecoder inflating;
    private final @Nullable CharsetDetector decoding;
    private final String head;
    private CharBuffer ready;

    /** Text that is already in memory. All of it is its head. */
    public Text(String text) {
        inflating = null;
        decoding = null;
        head = text;
        ready = CharBuffer.wrap(text.toCharArray());
    }

    private Text(InputStream in, Limits limits, @Nullable Charset stated) throws IOException {
        PushbackInputStream raw = new PushbackInputStream(in, 2);
        byte[] magic = raw.readNBytes(2);
        raw.unread(magic);
        inflating = Arrays.equals(magic, new byte[] {0x1F, (byte) 0x8B}) ? new GzipDecoder(raw, limits) : null;
        decoding = new CharsetDetector(inflating != null ? inflating : raw, stated);
        StringBuilder start = new StringBuilder();
        for (int before = -1; before < start.length() && start.length() < HEAD; ) {
            before = start.length();
            CharBuffer block = decoding.next();
            start.append(block.array(), 0, block.limit());
        }
        head = start.toString();
        ready = CharBuffer.wrap(head.toCharArray());
    }

    public static Text open(InputStream in, Limits limits) {
        return open(in, limits, null);
    }

    /** Only a byte-order mark, or the zero bytes of UTF-16, overrides a stated encoding. */
    public static Text open(InputStream in, Limits limits, @Nullable Charset stated) {
        try {
            return new Text(in, limits, stated);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Text of(byte[] bytes, Limits limits) {
        return open(new ByteArrayInputStream(bytes), limits);
    }

    /** The charset of a content type, if it has one that says more than detection would. */
    public static @Nullable Charset charsetOf(@Nullable String contentType) {
        Matcher label = CHARSET.matcher(requireNonNullElse(contentType, ""));
        try {
            Charset charset = label.find() ? Charset.forName(label.group(1)) : UTF_8;
            return CharsetDetector.isTrustworthy(charset) ? charset : null;
        } catch (IllegalArgumentException unknown) {
            return null;
        }
    }

    /** The start of some data for people to read, whatever is wrong with it. */
    public static String excerpt(byte[] bytes, int length) {
        String start;
        try (Text text = of(bytes, Limits.DEFAULT)) {
            start = text.head();
        } catch (BadInputException notText) {
            start = new String(bytes, 0, Math.min(bytes.length, length), UTF_8);
        }
        return start.substring(0, Math.min(start.length(), length));
    }

    /** The first 65,536 characters or a few more, however many have been read. */
    public String head() {
        return head;
    }

    /** Whether {@link #head} is all that there is. */
    public boolean isShort() {
        return decoding == null || head.length() < HEAD;
    }

    public boolean isBlank() {
        return isShort() && head.isBlank();
    }

    /** Whether the part decoded so far was not Unicode. */
    public boolean isWindows1252() {
        return decoding != null && decoding.isWindows1252();
    }

    /** Passes over the first characters of {@link #head}. Only for use before reading. */
    public void startAt(int offset) {
        ready.position(offset);
    }

    /** Has a stretch of {@link #head} read as spaces, with its line breaks. Only for use before reading. */
    public void blank(int from, int to) {
        for (int i = from; i < to; i++) {
            ready.put(i, head.charAt(i) == '\r' || head.charAt(i) == '\n' ? head.charAt(i) : ' ');
        }
    }

    /** All that has not been read, or a little over {@code most} characters of it. */
    public String rest(int most) {
        StringBuilder rest = new StringBuilder();
        while (rest.length() <= most && hasMore()) {
            rest.append(ready.array(), ready.position(), ready.remaining());
            ready.position(ready.limit());
        }
        return rest.toString();
    }

    @Override
    public int read(char[] into, int offset, int length) {
        if (!hasMore()) {
            return -1;
        }
        int count = Math.min(length, ready.remaining());
        ready.get(into, offset, count);
        return count;
    }

    private boolean hasMore() {
        try {
            if (!ready.hasRemaining() && decoding != null) {
                ready = decoding.next();
            }
            return ready.hasRemaining();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            if (inflating != null) {
                inflating.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
