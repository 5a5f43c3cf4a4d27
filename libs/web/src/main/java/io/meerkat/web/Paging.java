package io.meerkat.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.model.BadInputException;
import java.util.Base64;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A request's {@code limit} and {@code cursor}, as a parameter of a route. A cursor holds the key of the last item shown,
 * so pages stay right while the list changes.
 *
 * <pre>{@code
 * return paging.page(history.after(paging.afterNumber(0), paging.fetch()), Row::sequence).map(RowView::of);
 * }</pre>
 *
 * @param after the key of the last item of the page before, or null for the first page
 */
public record Paging(int limit, @Nullable String after) {
    public static final String LIMIT = "limit";
    public static final String CURSOR = "cursor";
    public static final int DEFAULT_LIMIT = 100;
    public static final int MAX_LIMIT = 1000;

    /** Begins every cursor, to tell it from other text and to let a later release use another format. */
    private static final String VERSION_PREFIX = "1:";

    static Paging parse(@Nullable String limit, @Nullable String cursor) {
        return new Paging(
                limit == null ? DEFAULT_LIMIT : parseLimit(limit),
                cursor == null || cursor.isEmpty() ? null : keyOf(cursor));
    }

    /** Returns {@link #after} for a list whose keys are numbers, or the given value on the first page. */
    public long afterNumber(long first) {
        try {
            return after == null ? first : Long.parseLong(after);
        } catch (NumberFormatException e) {
            throw badCursor();
        }
    }

    /** How many items to fetch: one more than is shown, to learn whether another page follows. */
    public int fetch() {
        return limit + 1;
    }

    /** Makes the page from up to {@link #fetch} items that follow {@link #after}. */
    public <T> Page<T> page(List<T> fetched, Function<? super T, ?> key) {
        if (fetched.size() <= limit) {
            return new Page<>(fetched, null);
        }
        byte[] last = (VERSION_PREFIX + key.apply(fetched.get(limit - 1))).getBytes(UTF_8);
        return new Page<>(
                List.copyOf(fetched.subList(0, limit)),
                Base64.getUrlEncoder().withoutPadding().encodeToString(last));
    }

    /** Makes the page from a whole list, in the order of its keys, which must differ. */
    public <T> Page<T> slice(Collection<T> all, Function<? super T, String> key) {
        String last = after;
        return page(
                all.stream()
                        .filter(item -> last == null || key.apply(item).compareTo(last) > 0)
                        .sorted(Comparator.comparing(key))
                        .limit(fetch())
                        .toList(),
                key);
    }

    private static int parseLimit(String text) {
        int limit = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
        if (limit < 1 || limit > MAX_LIMIT) {
            throw new BadInputException(
                    LIMIT, "expected a whole number from 1 to " + MAX_LIMIT + ", found '" + text + "'");
        }
        return limit;
    }

    private static String keyOf(String cursor) {
        String text;
        try {
            text = new String(Base64.getUrlDecoder().decode(cursor), UTF_8);
        } catch (IllegalArgumentException e) {
            throw badCursor();
        }
        if (!text.startsWith(VERSION_PREFIX)) {
            throw badCursor();
        }
        return text.substring(VERSION_PREFIX.length());
    }

    /** The error for a cursor whose key cannot belong to the list that it was sent to. */
    public static BadInputException badCursor() {
        return new BadInputException(CURSOR, "expected the 'next' of an earlier page of this list");
    }
}
