package io.meerkat.web.security;

import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;

/**
 * Tells the user's own requests from those that a web page makes their browser send, or that a proxy on this machine
 * passes on. Such a page shows in {@code Origin} or {@code Sec-Fetch-Site}, or, if it has pointed its own host name at
 * this machine, in {@code Host}.
 */
final class LocalRequests {
    private static final Pattern LOOPBACK =
            Pattern.compile("localhost\\.?|127(\\.\\d{1,3}){3}|\\[?(::1|0:0:0:0:0:0:0:1)]?", Pattern.CASE_INSENSITIVE);
    private static final List<String> PROXY_HEADERS =
            List.of("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "Via");

    private LocalRequests() {}

    /** Says why the request cannot be trusted without a token, or is empty if it can. */
    static Optional<String> objection(HttpServletRequest request) {
        if (!isLoopback(request.getRemoteAddr())) {
            return Optional.of("requests from other machines are refused");
        }
        for (String name : PROXY_HEADERS) {
            if (request.getHeader(name) != null) {
                return Optional.of("requests through a proxy are refused");
            }
        }
        // The server's name alone will not do: where forwarded headers are heeded, it is whatever the sender says.
        String host = Objects.requireNonNullElse(request.getHeader(HttpHeaders.HOST), "localhost");
        for (String name : List.of(withoutPort(host), request.getServerName())) {
            if (!isLoopback(name)) {
                return Optional.of("requests for the host name '" + name + "' are refused");
            }
        }
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        if (origin != null && !origin.equalsIgnoreCase(request.getScheme() + "://" + host)) {
            return Optional.of("requests from the origin '" + origin + "' are refused");
        }
        return isEmbedded(request) ? Optional.of("requests from other sites' pages are refused") : Optional.empty();
    }

    /** Every request is checked three times, so the usual spellings spare the pattern. */
    private static boolean isLoopback(String name) {
        return name.equals("127.0.0.1")
                || name.equals("localhost")
                || LOOPBACK.matcher(name).matches();
    }

    private static String withoutPort(String host) {
        int end = host.length();
        while (end > 0 && host.charAt(end - 1) >= '0' && host.charAt(end - 1) <= '9') {
            end--;
        }
        return host.startsWith(":", end - 1) ? host.substring(0, end - 1) : host;
    }

    /** True if another site's page fetched this as an image or script, which sends no origin. A followed link is fine. */
    private static boolean isEmbedded(HttpServletRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        return ("cross-site".equals(site) || "same-site".equals(site))
                && !"document".equals(request.getHeader("Sec-Fetch-Dest"));
    }
}
