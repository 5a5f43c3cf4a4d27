package io.meerkat.support.security;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;

/**
 * Tells the user's own requests from those that a web page makes their browser send. Such a page shows in {@code Origin},
 * or, if it has pointed its own host name at this machine, in {@code Host}.
 */
final class LocalRequests {
    private static final Pattern LOOPBACK =
            Pattern.compile("localhost\\.?|127(\\.\\d{1,3}){3}|\\[?(::1|0:0:0:0:0:0:0:1)]?", Pattern.CASE_INSENSITIVE);

    private LocalRequests() {}

    /** Why the request cannot be trusted without a token. */
    static Optional<String> objection(HttpServletRequest request) {
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        if (!LOOPBACK.matcher(request.getRemoteAddr()).matches()) {
            return Optional.of("requests from other machines are refused");
        }
        if (!LOOPBACK.matcher(request.getServerName()).matches()) {
            return Optional.of("requests for the host name '" + request.getServerName() + "' are refused");
        }
        if (origin != null
                && !origin.equalsIgnoreCase(request.getScheme() + "://" + request.getHeader(HttpHeaders.HOST))) {
            return Optional.of("requests from the origin '" + origin + "' are refused");
        }
        return Optional.empty();
    }
}
