package io.meerkat.formats.text;

import io.meerkat.formats.Limits;
import io.meerkat.model.Problem;
import java.io.IOException;
import java.io.Reader;

/**
 * Limits how much a parser may read for one token, so that one which never ends cannot fill the heap. Closing this
 * leaves its source open.
 */
public final class TokenLimitReader extends Reader {
    /** A parser reads this far past the end of a token, at most. */
    private static final int READ_AHEAD = 32 << 10;

    private final Reader text;
    private final Limits limits;
    private final String advice;
    private long count;

    /** The advice is added to the error as it stands. */
    public TokenLimitReader(Reader text, Limits limits, String advice) {
        this.text = text;
        this.limits = limits;
        this.advice = advice;
    }

    /** Notes that a token starts. */
    public void restart() {
        count = 0;
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        if (count > (long) limits.eventBytes() + READ_AHEAD) {
            throw Errors.moved(limits.eventTooLarge(), problem -> Problem.of(problem.cause() + advice));
        }
        int read = text.read(into, offset, length);
        count += read;
        return read;
    }

    @Override
    public void close() {}
}
