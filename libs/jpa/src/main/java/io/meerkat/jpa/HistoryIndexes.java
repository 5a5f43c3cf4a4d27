package io.meerkat.jpa;

import io.meerkat.model.Digest;
import java.util.stream.LongStream;

/**
 * What the indexes of the two history tables have in common.
 *
 * <p>Rows are numbered in order of arrival, and each run of so many numbers is a <em>part</em> of the table. In a plain index
 * of scattered values, such as keys, each new row would rewrite a page of its own. An index that begins with the part keeps
 * the new rows together, which spares an SD card. A search then looks in each part in turn.
 */
public final class HistoryIndexes {
    private HistoryIndexes() {}

    /** Returns the parts that hold the rows from {@code firstSeq} to {@code lastSeq}, in the order in which to search them. */
    public static LongStream parts(long firstSeq, long lastSeq, long partSize, boolean oldestFirst) {
        long first = firstSeq / partSize;
        long last = lastSeq / partSize;
        return LongStream.rangeClosed(first, last).map(part -> oldestFirst ? part : first + last - part);
    }

    /** Returns what is stored in place of a key, which may be far longer than an index should hold. */
    public static String digestOf(String key) {
        return new Digest().add(key).toId();
    }
}
