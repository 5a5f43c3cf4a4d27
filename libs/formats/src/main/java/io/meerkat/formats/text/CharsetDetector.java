package io.meerkat.formats.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.formats.UnreadableException;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns bytes into characters. The encoding comes from the first bytes, the sender or an XML declaration. Failing those
 * it is UTF-8, with Windows-1252 for invalid bytes, unless the text also has valid multi-byte UTF-8.
 */
final class CharsetDetector {
    private static final int BLOCK = 4096;
    private static final Charset WINDOWS_1252 = Charset.forName("windows-1252");

    private static final Pattern DECLARATION =
            Pattern.compile("\\s*+<\\?xml\\s[^>]*?encoding\\s*+=\\s*+[\"']([^\"']++)");

    private final InputStream in;
    private final ByteBuffer bytes = ByteBuffer.allocate(BLOCK).flip();
    private final CharBuffer chars = CharBuffer.allocate(BLOCK);
    private final CharsetDecoder decoder;
    private boolean declared;
    private boolean drained;
    private boolean sawUnicode;
    private boolean sawWindows;
    private long line = 1;

    CharsetDetector(InputStream in, @Nullable Charset stated) throws IOException {
        this.in = in;
        fill();
        if (startsWith('P', 'K', 3, 4) || startsWith(0xD0, 0xCF, 0x11, 0xE0)) {
            throw new BadInputException("this is a spreadsheet or a zip archive, not text; save or unpack it as CSV");
        }
        decoder = charset(stated).newDecoder();
    }

    boolean isWindows1252() {
        return sawWindows && !declared;
    }

    /**
     * Whether a declared encoding should be trusted. These four are not, because servers and editors put them on UTF-8
     * and Windows-1252 alike, and detection reads them all.
     */
    static boolean isTrustworthy(Charset label) {
        return !List.of(UTF_8, ISO_8859_1, StandardCharsets.US_ASCII, WINDOWS_1252)
                .contains(label);
    }

    /** The next characters, in a buffer that the following call overwrites. Empty at the end. */
    CharBuffer next() throws IOException {
        chars.clear();
        fill();
        while (true) {
            int surplus = bytes.position() - chars.position();
            CoderResult result = decoder.decode(bytes, chars, drained);
            sawUnicode |= bytes.position() - chars.position() > surplus;
            if (sawUnicode && (sawWindows || result.isError())) {
                countLines();
                throw new UnreadableException(Problem.of(
                                "the text is damaged or mixes two encodings; save it as UTF-8, or set the input's encoding")
                        .atLine(line));
            }
            if (!result.isError()) {
                countLines();
                return chars.flip();
            }
            sawWindows = true;
            chars.put(new String(new byte[] {bytes.get()}, WINDOWS_1252));
        }
    }

    private void countLines() {
        char[] decoded = chars.array();
        for (int i = chars.position() - 1; i >= 0; i--) {
            line += decoded[i] == '\n' ? 1 : 0;
        }
    }

    private void fill() throws IOException {
        if (!drained) {
            bytes.compact();
            int count = in.readNBytes(bytes.array(), bytes.position(), bytes.remaining());
            drained = count < bytes.remaining();
            bytes.position(bytes.position() + count).flip();
        }
    }

    private Charset charset(@Nullable Charset stated) {
        sawUnicode = true;
        if (skip(0xEF, 0xBB, 0xBF)) {
            return UTF_8;
        }
        if (skip(0xFF, 0xFE, 0, 0)) {
            return Charset.forName("UTF-32LE");
        }
        if (skip(0, 0, 0xFE, 0xFF)) {
            return Charset.forName("UTF-32BE");
        }
        if (skip(0xFF, 0xFE) || hasZerosAt(1)) {
            return UTF_16LE;
        }
        if (skip(0xFE, 0xFF) || hasZerosAt(0)) {
            return UTF_16BE;
        }
        Charset named = stated != null ? stated : ofXml();
        sawUnicode = named != null;
        return named != null ? named : UTF_8;
    }

    private @Nullable Charset ofXml() {
        Matcher declaration =
                DECLARATION.matcher(new String(bytes.array(), 0, Math.min(bytes.limit(), 200), ISO_8859_1));
        if (!declaration.lookingAt()) {
            return null;
        }
        Charset label;
        try {
            label = Charset.forName(declaration.group(1));
        } catch (IllegalArgumentException e) {
            throw Errors.atLine(1, "the encoding " + Errors.quote(declaration.group(1)) + " is not known");
        }
        declared = !label.equals(UTF_8);
        // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
        return isTrustworthy(label) && !label.name().startsWith("UTF-") ? label : null;
    }

    /** UTF-16 with no byte-order mark shows itself by the zero beside each ASCII letter. */
    private boolean hasZerosAt(int side) {
        return bytes.position() == 0
                && bytes.limit() >= 4
                && bytes.get(side) == 0
                && bytes.get(side + 2) == 0
                && bytes.get(1 - side) != 0;
    }

    private boolean skip(int... mark) {
        boolean found = startsWith(mark);
        bytes.position(found ? mark.length : 0);
        return found;
    }

    private boolean startsWith(int... mark) {
        return bytes.limit() >= mark.length
                && IntStream.range(0, mark.length).allMatch(i -> bytes.get(i) == (byte) mark[i]);
    }
}
