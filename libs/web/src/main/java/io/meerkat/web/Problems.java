package io.meerkat.web;

import io.meerkat.model.Problem;
import io.meerkat.model.value.Json;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;

/** Writes RFC 9457 problem details, the form of every error. */
public final class Problems {
    static final String FAILED = "the service has failed; its log has the cause";

    private static final String RETRY_AFTER_SECONDS = "2";

    private Problems() {}

    public static void send(HttpServletRequest request, HttpServletResponse response, int status, String detail)
            throws IOException {
        send(request, response, status, Problem.of(detail));
    }

    static void send(HttpServletRequest request, HttpServletResponse response, int status, Problem problem)
            throws IOException {
        if (response.isCommitted()) {
            return;
        }
        response.resetBuffer();
        response.setStatus(status);
        response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        if (status == HttpStatus.TOO_MANY_REQUESTS.value() || status == HttpStatus.SERVICE_UNAVAILABLE.value()) {
            response.setHeader(HttpHeaders.RETRY_AFTER, RETRY_AFTER_SECONDS);
        }

        response.getOutputStream()
                .write(Json.MAPPER.writeValueAsBytes(document(status, problem, request.getRequestURI())));
    }

    static Map<String, Object> document(int status, Problem problem, @Nullable String path) {
        HttpStatus known = HttpStatus.resolve(status);
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("type", "about:blank");
        document.put("title", known == null ? "Error" : known.getReasonPhrase());
        document.put("status", status);
        document.put("detail", problem.describe());
        if (path != null) {
            document.put("instance", path);
        }
        if (!problem.field().isEmpty()) {
            document.put("field", problem.field());
        }
        if (problem.line() > 0) {
            document.put("line", problem.line());
        }
        if (problem.column() > 0) {
            document.put("column", problem.column());
        }
        return document;
    }
}
