package io.meerkat.web;

import static java.util.Objects.requireNonNullElse;

import io.meerkat.formats.LimitExceededException;
import io.meerkat.host.RefusedException;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Problem;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.CompletionException;
import org.apache.tomcat.util.http.InvalidParameterException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.TypeMismatchException;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.MissingServletRequestParameterException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.springframework.web.servlet.resource.NoResourceFoundException;
import org.springframework.web.util.DisconnectedClientHelper;

/** Turns whatever a route throws into problem details. */
@RestControllerAdvice
class ProblemAdvice {
    private static final Logger LOG = LoggerFactory.getLogger(ProblemAdvice.class);

    private record Answer(int status, Problem problem) {
        Answer(int status, @Nullable String detail) {
            this(status, Problem.of(requireNonNullElse(detail, "the request cannot be served")));
        }
    }

    @ExceptionHandler
    void handle(Exception thrown, HttpServletRequest request, HttpServletResponse response) throws IOException {
        Throwable failure =
                thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
        if (failure instanceof ErrorResponse standard) {
            standard.getHeaders().forEach((name, values) -> values.forEach(value -> response.addHeader(name, value)));
        }
        Answer answer = answer(failure, request);
        Problems.send(request, response, answer.status(), answer.problem());
    }

    private static Answer answer(Throwable failure, HttpServletRequest request) {
        if (failure instanceof LimitExceededException over
                && (over.limit().endsWith("-size") || over.limit().endsWith("-memory"))) {
            return new Answer(413, over.problem());
        } else if (failure instanceof BadInputException bad) {
            return new Answer(400, bad.problem());
        } else if (failure instanceof ApiException refusal) {
            return new Answer(refusal.status().value(), refusal.getMessage());
        } else if (refusalIn(failure) instanceof RefusedException refusal) {
            return new Answer(status(refusal.reason()), refusal.getMessage());
        } else if (failure instanceof MethodArgumentTypeMismatchException mismatch) {
            return new Answer(400, Problem.of(expected(mismatch)).under(mismatch.getName()));
        } else if (failure instanceof MissingServletRequestParameterException missing) {
            return new Answer(
                    400, Problem.of("this query parameter is required").under(missing.getParameterName()));
        } else if (failure instanceof InvalidParameterException) {
            return new Answer(400, "the query is not properly percent-encoded UTF-8, or has too many parameters");
        } else if (failure instanceof HttpMessageNotReadableException) {
            return new Answer(400, "the body is missing or cannot be read");
        } else if (failure instanceof NoResourceFoundException) {
            return new Answer(
                    404, "there is no route " + request.getRequestURI() + " here; /swagger-ui.html lists them");
        } else if (failure instanceof ErrorResponse standard) {
            return new Answer(
                    standard.getStatusCode().value(), standard.getBody().getDetail());
        }
        if (!DisconnectedClientHelper.isClientDisconnectedException(failure)) {
            LOG.error("{} {} failed", request.getMethod(), request.getRequestURI(), failure);
        }
        return new Answer(500, Problems.FAILED);
    }

    /** Looks through the causes, because Spring and JPA wrap a refusal in exceptions of their own. */
    private static @Nullable Throwable refusalIn(Throwable failure) {
        Throwable cause = failure;
        while (cause != null && !(cause instanceof RefusedException)) {
            cause = cause.getCause();
        }
        return cause;
    }

    private static int status(RefusedException.Reason reason) {
        return switch (reason) {
            case NOT_FOUND -> 404;
            case TOO_LARGE -> 413;
            case BUSY -> 429;
            case UNAVAILABLE -> 503;
        };
    }

    private static String expected(TypeMismatchException mismatch) {
        Class<?> type = requireNonNullElse(mismatch.getRequiredType(), Object.class);
        String expected = type.isEnum()
                ? "one of " + Arrays.toString(type.getEnumConstants())
                : switch (type.getSimpleName()) {
                    case "boolean", "Boolean" -> "true or false";
                    case "int", "Integer", "long", "Long" -> "a whole number";
                    case "double", "Double" -> "a number";
                    case "Instant", "OffsetDateTime" -> "a time such as 2026-01-05T10:00:00Z";
                    default -> "another value";
                };
        return "expected " + expected + ", found '" + mismatch.getValue() + "'";
    }
}
