package io.meerkat.web;

import io.meerkat.model.Problem;
import io.meerkat.model.value.Json;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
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
                .write(Json.MAPPER.writeValueAsBytes(ProblemView.of(status, problem, request.getRequestURI())));
    }
}
