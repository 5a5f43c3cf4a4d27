package io.meerkat.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.meerkat.model.Problem;
import io.meerkat.model.value.Json;
import java.io.IOException;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ErrorReportValve;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.http.MediaType;

/** Gives problem details for errors that never reach a route, such as a malformed URL. Tomcat makes it by its name. */
public final class ProblemValve extends ErrorReportValve {
    private static final String MALFORMED = "the request's method, URL or headers are malformed or too large;"
            + " in a URL, percent-encode spaces, accents and signs such as [ ] |";

    @Override
    protected void report(Request request, Response response, @Nullable Throwable failure) {
        int status = response.getStatus();
        if (status < 400 || response.getContentWritten() > 0 || !response.setErrorReported()) {
            return;
        }
        String detail = status >= 500 ? Problems.FAILED : requireNonNullElse(response.getMessage(), MALFORMED);
        try {
            response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
            response.setCharacterEncoding(UTF_8);
            var out = response.getReporter();
            if (out != null) {
                out.write(Json.write(ProblemView.of(status, Problem.of(detail), request.getRequestURI())));
                response.finishResponse();
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(ProblemValve.class).debug("The client has left", e);
        }
    }
}
