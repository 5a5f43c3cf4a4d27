package io.meerkat.web;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.model.Problem;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/**
 * An error, as RFC 9457 has it.
 *
 * @param type always {@code about:blank}
 * @param title the name of the status
 * @param status the HTTP status
 * @param detail the place and the cause, in words
 * @param instance the request's path
 * @param field the parameter or property at fault, such as {@code pattern[0].where}
 * @param line its line in the body
 * @param column its column within the field's text, or else within the line
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ProblemView(
        String type,
        String title,
        int status,
        String detail,
        @Nullable String instance,
        @Nullable String field,
        @Nullable Long line,
        @Nullable Integer column) {

    static ProblemView of(int status, Problem problem, @Nullable String path) {
        HttpStatus known = HttpStatus.resolve(status);
        return new ProblemView(
                "about:blank",
                known == null ? "Error" : known.getReasonPhrase(),
                status,
                problem.describe(),
                path,
                problem.field().isEmpty() ? null : problem.field(),
                problem.line() > 0 ? problem.line() : null,
                problem.column() > 0 ? problem.column() : null);
    }
}
