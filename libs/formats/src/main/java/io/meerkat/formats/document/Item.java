package io.meerkat.formats.document;

import io.meerkat.formats.text.Errors;
import io.meerkat.model.BadInputException;
import org.jspecify.annotations.Nullable;

/**
 * A document, or one item of a document that is a list, and the line on which it starts.
 *
 * @param index its place in the list, or -1 for a whole document
 */
public record Item(@Nullable Object value, long line, long index) {
    /** An error in this item, placed within the file. */
    public BadInputException locate(BadInputException error) {
        return Errors.atLine(
                index < 0 ? error : Errors.moved(error, problem -> problem.under("[" + index + "]")), line);
    }
}
