package io.meerkat.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.meerkat.formats.ReadingsMeter;
import io.meerkat.formats.document.Documents;
import io.meerkat.formats.input.Payload;
import io.meerkat.formats.text.Text;
import io.meerkat.model.BadInputException;
import io.meerkat.model.event.Reading;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;

/**
 * A request's body, as a parameter of a route. Use it instead of {@code @RequestBody}: it is bounded, decompressed, and
 * read the same whatever content type the client claims.
 */
public final class Body {
    private static final String DOCUMENT = Body.class.getName() + ".document";
    private static final int CHUNK_BYTES = 8192;

    /** A parsed document takes about this many times the memory of its text. */
    private static final int PARSED_SIZE_FACTOR = 16;

    private final HttpServletRequest request;
    private final RequestLimits limits;
    private final int limit;
    private final BodyBudget.Claim claim;
    private long decoded;
    private long charged;
    private byte @Nullable [] bytes;

    Body(HttpServletRequest request, RequestLimits limits, BodyBudget budget) {
        this.request = request;
        this.limits = limits;
        this.limit = (int) limits.requestSize().toBytes();
        this.claim = budget.open();
    }

    public RequestLimits limits() {
        return limits;
    }

    /** The whole body, read on the first call. If the client declared a charset, it has been turned into UTF-8. */
    public byte[] bytes() {
        if (declaredCharset().equals(UTF_8)) {
            return raw();
        }
        try (Text text =
                Text.open(new ByteArrayInputStream(raw()), limits.forReaders(), null, request.getContentType())) {
            return text.rest(Integer.MAX_VALUE).getBytes(UTF_8);
        }
    }

    /** The body as it was sent, for an input, which may name an encoding of its own. */
    public Payload payload(@Nullable String topic, long received) {
        return new Payload(raw(), request.getContentType(), topic, received);
    }

    /** Wraps a consumer so that each reading is charged to the {@link BodyBudget} before the consumer keeps it. */
    public Consumer<Reading> holding(Consumer<Reading> consumer) {
        long most = limits.forReaders().memoryBytes();
        return reading -> {
            decoded = Math.min(most, decoded + ReadingsMeter.weigh(reading));
            if (decoded > charged) {
                // All requests share the budget's lock, so it is taken for many readings at once.
                long more = Math.min(most, decoded + CHUNK_BYTES) - charged;
                claim.take(more);
                charged += more;
            }
            consumer.accept(reading);
        };
    }

    private byte[] raw() {
        if (bytes == null) {
            if (requireNonNullElse(request.getContentType(), "")
                    .toLowerCase(Locale.ROOT)
                    .startsWith("multipart/")) {
                throw unsupported(
                        "send the data as the body itself, not as a form; with curl, use --data-binary @FILE");
            }
            bytes = read();
        }
        return bytes;
    }

    /** The body if it has been read whole, and otherwise no bytes. It serves to report a body that was refused. */
    public byte[] bytesIfRead() {
        return bytes == null ? new byte[0] : bytes;
    }

    public InputStream stream() {
        return new ByteArrayInputStream(bytes());
    }

    /** Returns the body, and reserves memory for the documents that it will be parsed into. */
    public byte[] documentBytes() {
        claim.take(Math.min(
                (long) PARSED_SIZE_FACTOR * raw().length, limits.forReaders().memoryBytes()));
        return bytes();
    }

    /** The body's one JSON or YAML document, as plain values. */
    public @Nullable Object document() {
        List<@Nullable Object> documents = Documents.parse(documentBytes(), limits.forReaders());
        if (documents.size() != 1) {
            throw new BadInputException(
                    documents.isEmpty()
                            ? "the body is empty; expected a JSON or YAML document"
                            : "the body has " + documents.size() + " documents; send one in each request");
        }
        request.setAttribute(DOCUMENT, documents.get(0));
        return documents.get(0);
    }

    /** What {@link #document} gave the request's route, or null if that did not ask. */
    public static @Nullable Object documentOf(HttpServletRequest request) {
        return request.getAttribute(DOCUMENT);
    }

    private byte[] read() {
        if (request.getContentLengthLong() > limit) {
            throw tooLarge("");
        }
        try {
            return decompress(readAll(request.getInputStream(), ""));
        } catch (IOException e) {
            throw new BadInputException("the body did not arrive whole");
        }
    }

    /** Reads in chunks, since a buffer that doubles would take three times the limit just before a body is refused. */
    private byte[] readAll(InputStream in, String when) throws IOException {
        List<byte[]> chunks = new ArrayList<>();
        int size = 0;
        for (byte[] chunk = in.readNBytes(CHUNK_BYTES); chunk.length > 0; chunk = in.readNBytes(CHUNK_BYTES)) {
            size += chunk.length;
            if (size > limit) {
                throw tooLarge(when);
            }
            claim.take(chunk.length);
            chunks.add(chunk);
        }
        claim.take(size);
        ByteBuffer all = ByteBuffer.allocate(size);
        chunks.forEach(all::put);
        claim.giveBack(size);
        return all.array();
    }

    /** Called when the request has been answered. */
    void release() {
        claim.release();
    }

    private byte[] decompress(byte[] raw) {
        String encoding = requireNonNullElse(request.getHeader(HttpHeaders.CONTENT_ENCODING), "")
                .strip()
                .toLowerCase(Locale.ROOT);
        if (encoding.isEmpty() || encoding.equals("identity")) {
            return raw;
        }
        try (InputStream in = switch (encoding) {
            case "gzip", "x-gzip" -> new GZIPInputStream(new ByteArrayInputStream(raw));
            case "deflate" -> new InflaterInputStream(new ByteArrayInputStream(raw));
            default -> throw unsupported("Content-Encoding '" + encoding + "' is not supported; use gzip or deflate");
        }) {
            byte[] inflated = readAll(in, "once decompressed, ");
            claim.giveBack(raw.length);
            return inflated;
        } catch (IOException e) {
            throw new BadInputException("the body is not whole " + encoding + " data, as its Content-Encoding says");
        }
    }

    private Charset declaredCharset() {
        String header = requireNonNullElse(request.getContentType(), "");
        try {
            return requireNonNullElse(MediaType.parseMediaType(header).getCharset(), UTF_8);
        } catch (InvalidMediaTypeException e) {
            return UTF_8;
        }
    }

    private ApiException tooLarge(String when) {
        String size = limit % (1 << 20) == 0 ? (limit >> 20) + " MiB" : limit + " bytes";
        return new ApiException(
                HttpStatus.CONTENT_TOO_LARGE,
                when + "the body is over the limit of " + size + " (meerkat.limits.request-size)");
    }

    private static ApiException unsupported(String detail) {
        return new ApiException(HttpStatus.UNSUPPORTED_MEDIA_TYPE, detail);
    }
}
