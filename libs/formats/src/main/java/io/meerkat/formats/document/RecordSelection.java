package io.meerkat.formats.document;

import io.meerkat.formats.text.Errors;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Suggestions;
import io.meerkat.model.event.FieldPath;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * Which parts of a JSON or XML document an input reads.
 *
 * @param records the way to the repeated element
 * @param named every name in the input's paths. Any other list outside the records is passed over, whatever its size.
 */
public record RecordSelection(FieldPath records, Set<Object> named) {
    BadInputException notFound(String what, Collection<String> found, long line) {
        List<String> others = found.stream().filter(other -> !records.is(other)).toList();
        return Errors.atLine(
                line,
                "there is no " + what + " " + Errors.quote(records.text()) + ", which the input names in records"
                        + (others.isEmpty() ? "" : ". The document has " + Errors.list(others))
                        + Errors.printable(Suggestions.hint(records.text(), others)));
    }
}
