package io.meerkat.formats.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.formats.Limits;
import io.meerkat.formats.UnreadableException;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Problem;
import io.meerkat.model.definition.InputDefinition;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The characters of a file or body, with its start available for a look ahead. Gzip is decompressed, and a workbook's
 * sheet reads as tab-separated text. A failure of the stream itself is an {@link UncheckedIOException}. Closing this
 * leaves the stream open.
 */
public final class Text extends Reader {
    private static final int HEAD = 64 << 10;
    private static final int FIRST_BLOCK = 256;
    private static final int BLOCK = 8192;

    /** How many of the first bytes are searched for a signature or an XML declaration. */
    private static final int START = 200;

    private static final byte[] GZIP = {0x1F, (byte) 0x8B};
    private static final byte[] ZIP = {'P', 'K', 3, 4};
    private static final byte[] OLD_OFFICE = {(byte) 0xD0, (byte) 0xCF, 0x11, (byte) 0xE0};

    /** The mark of UTF-32LE starts with that of UTF-16LE, and so comes before it. */
    private static final List<Map.Entry<Charset, byte[]>> BYTE_ORDER_MARKS = Stream.of(
                    "UTF-8", "UTF-32LE", "UTF-32BE", "UTF-16LE", "UTF-16BE")
            .map(Charset::forName)
            .map(charset -> Map.entry(charset, "\uFEFF".getBytes(charset)))
            .toList();

    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset=\"?([\\w.:-]+)");

    /** A declaration that can be read as ASCII is not in UTF-16, whatever it says. */
    private static final Pattern XML_ENCODING =
            Pattern.compile("(?i)\\s*+<\\?xml\\s[^>]*?encoding\\s*+=\\s*+[\"'](?!utf-)([^\"']++)");

    private static final Pattern INNER_NULS = Pattern.compile("[^\\x00]?\\x00++[^\\x00\r\n]\\x00++[^\\x00]");
    private static final String ENCODING_ADVICE =
            "; save it as UTF-8, or name its encoding in the input, as in 'encoding: ";

    private final Reader source;
    private final Charset charset;
    private final String head;
    private final boolean isShort;
    private CharBuffer ready;
    private char[] block = {};
    private long lineFeeds;
    private long carriageReturns;

    /** Text that is already in memory. All of it is its head. */
    public Text(String text) {
        source = Reader.nullReader();
        charset = UTF_8;
        head = text;
        isShort = true;
        ready = CharBuffer.wrap(text.toCharArray());
    }

    private Text(Reader source, Charset charset) {
        this.source = source;
        this.charset = charset;
        char[] start = new char[FIRST_BLOCK];
        int length = 0;
        for (int count = 0; count >= 0 && length < HEAD; length += Math.max(0, count)) {
            // A surrogate pair needs room for two.
            if (start.length - length < 2) {
                start = Arrays.copyOf(start, 4 * start.length < HEAD ? 4 * start.length : HEAD + 1);
            }
            count = readSource(start, length);
        }
        isShort = length < HEAD;
        // Firmware often sends the NUL that ends its string, or the rest of its buffer.
        while (isShort && length > 0 && start[length - 1] == 0) {
            length--;
        }
        head = new String(start, 0, length);
        ready = CharBuffer.wrap(start, 0, length);
        block = new char[isShort ? 0 : BLOCK];
        if (head.lastIndexOf(0, 1) >= 0 && INNER_NULS.matcher(head).lookingAt()) {
            throw new UnreadableException(Problem.of("this is binary data, or text with NULs between its letters"
                            + ENCODING_ADVICE + "UTF-16LE'")
                    .atLine(1));
        }
    }

    public static Text of(byte[] bytes, Limits limits) {
        return open(new ByteArrayInputStream(bytes), limits);
    }

    public static Text open(InputStream in, Limits limits) {
        return open(in, limits, null, null);
    }

    /** Returns the charset that a content type names, if any. */
    public static @Nullable Charset charsetOf(@Nullable String contentType) {
        if (contentType == null || contentType.indexOf(';') < 0) {
            return null;
        }
        Matcher label = CHARSET.matcher(contentType);
        return label.find() ? named(label.group(1)) : null;
    }

    /**
     * The encoding is that of a byte-order mark, the input, the content type or an XML declaration, in this order, and
     * otherwise UTF-8. Bytes that do not fit it are refused.
     */
    public static Text open(
            InputStream in, Limits limits, @Nullable InputDefinition input, @Nullable String contentType) {
        try {
            var bytes = new PushbackInputStream(in, START) {
                @Override
                public void close() {}
            };
            return startsWith(peek(bytes), GZIP)
                    ? decode(new PushbackInputStream(new GzipDecoder(bytes, limits), START), limits, input, contentType)
                    : decode(bytes, limits, input, contentType);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Text decode(
            PushbackInputStream bytes, Limits limits, @Nullable InputDefinition input, @Nullable String contentType)
            throws IOException {
        byte[] start = peek(bytes);
        if (startsWith(start, OLD_OFFICE)) {
            throw new UnreadableException(
                    "", "this is an .xls spreadsheet, or one with a password; save it as .xlsx without one, or as CSV");
        }
        if (startsWith(start, ZIP)) {
            try (bytes) {
                return new Text(SheetReader.open(bytes.readAllBytes(), limits, input), UTF_8);
            }
        }
        Charset charset = skipByteOrderMark(bytes, start);
        charset = charset != null ? charset : statedEncoding(input, contentType, start);
        return new Text(new StrictDecoder(bytes, charset), charset);
    }

    private static @Nullable Charset skipByteOrderMark(InputStream bytes, byte[] start) throws IOException {
        for (Map.Entry<Charset, byte[]> mark : BYTE_ORDER_MARKS) {
            if (startsWith(start, mark.getValue())) {
                bytes.skipNBytes(mark.getValue().length);
                return mark.getKey();
            }
        }
        return null;
    }

    private static Charset statedEncoding(@Nullable InputDefinition input, @Nullable String contentType, byte[] start) {
        if (input != null && input.encoding() != null) {
            return input.encoding();
        }
        Charset labelled = charsetOf(contentType);
        if (labelled != null) {
            return labelled;
        }
        Matcher declaration = XML_ENCODING.matcher(new String(start, ISO_8859_1));
        return declaration.lookingAt() ? named(declaration.group(1)) : UTF_8;
    }

    private static Charset named(String encoding) {
        try {
            return Charset.forName(encoding);
        } catch (IllegalArgumentException e) {
            throw new BadInputException("the encoding " + Errors.quote(encoding) + " is not known");
        }
    }

    private static byte[] peek(PushbackInputStream bytes) throws IOException {
        byte[] start = bytes.readNBytes(START);
        bytes.unread(start);
        return start;
    }

    private static boolean startsWith(byte[] bytes, byte[] prefix) {
        return Arrays.equals(bytes, 0, Math.min(bytes.length, prefix.length), prefix, 0, prefix.length);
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
        return isShort;
    }

    public boolean isBlank() {
        return isShort() && head.isBlank();
    }

    /** The encoding that the bytes were in. */
    public Charset charset() {
        return charset;
    }

    /** Whether this is a sheet of a workbook. */
    public boolean isSheet() {
        return source instanceof SheetReader;
    }

    /** Says which sheet this is, if it was the first of several and the input named none. */
    public Optional<String> sheetChoice() {
        return source instanceof SheetReader sheet ? sheet.choice() : Optional.empty();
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

    /** Returns the next character without taking it, or -1 at the end. */
    public int peek() {
        return hasMore() ? ready.get(ready.position()) : -1;
    }

    @Override
    public int read() {
        return hasMore() ? ready.get() : -1;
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
        if (!ready.hasRemaining() && !isShort) {
            ready = CharBuffer.wrap(block, 0, Math.max(0, readSource(block, 0)));
        }
        return ready.hasRemaining();
    }

    /** Reads into the rest of an array. */
    private int readSource(char[] into, int from) {
        try {
            int count = source.read(into, from, into.length - from);
            countLines(into, from, from + count);
            return count;
        } catch (CharacterCodingException e) {
            throw new UnreadableException(Problem.of("the text is not valid " + charset + ENCODING_ADVICE
                            + (charset.equals(UTF_8) ? "windows-1252'" : "UTF-8'"))
                    .atLine(1 + Math.max(lineFeeds, carriageReturns)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void countLines(char[] chars, int from, int to) {
        for (int i = from; i < to; i++) {
            char c = chars[i];
            if (c <= '\r') {
                lineFeeds += c == '\n' ? 1 : 0;
                carriageReturns += c == '\r' ? 1 : 0;
            }
        }
    }

    @Override
    public void close() {
        try {
            source.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
