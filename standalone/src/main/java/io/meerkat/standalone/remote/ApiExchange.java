package io.meerkat.standalone.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.meerkat.model.BadInputException;
import io.meerkat.model.value.Json;
import io.meerkat.standalone.remote.SiteException.Reason;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Sends one request to one address. It uses {@link HttpURLConnection} because, unlike {@code HttpClient}, that starts
 * quickly and times out on a body that stops coming.
 */
record ApiExchange(String address, String token, ApiRequest request) {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_PROBLEM_BYTES = 16 << 10;

    /** The body of a successful answer. */
    InputStream open() {
        HttpURLConnection connection = connect();
        try {
            if (request.body() != null) {
                write(connection, request.body());
            }
            int status = connection.getResponseCode();
            if (status / 100 != 2) {
                throw refusal(connection, status);
            }
            if (String.valueOf(connection.getContentType()).startsWith("text/html")) {
                connection.disconnect();
                throw new SiteException(Reason.NOT_HERE, address + " is not Meerkat: it answered with a web page");
            }
            return connection.getInputStream();
        } catch (HttpRetryException e) {
            throw e.responseCode() == HttpURLConnection.HTTP_UNAUTHORIZED ? unauthorized() : unanswered(address, e);
        } catch (IOException e) {
            throw unanswered(address, e);
        }
    }

    static SiteException unanswered(String address, IOException cause) {
        return new SiteException(Reason.IN_DOUBT, "no answer from " + address + ": " + cause.getMessage());
    }

    private HttpURLConnection connect() {
        try {
            var connection = (HttpURLConnection)
                    URI.create(address + "/api/v1" + request.route()).toURL().openConnection();
            connection.setRequestMethod(request.method());
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout((int) CONNECT_TIMEOUT.toMillis());
            connection.setReadTimeout((int) request.timeout().toMillis());
            connection.setRequestProperty("Accept", "*/*");
            request.headers().forEach(connection::setRequestProperty);
            if (!token.isEmpty()) {
                connection.setRequestProperty("Authorization", "Bearer " + token);
            }
            if (request.body() != null) {
                connection.setDoOutput(true);
                connection.setRequestProperty("Content-Type", "application/json");
                // A body that is not streamed would be sent a second time, unasked, if its answer were lost.
                connection.setFixedLengthStreamingMode(request.body().getBytes(UTF_8).length);
            }
            connection.connect();
            return connection;
        } catch (IOException e) {
            throw new SiteException(Reason.UNREACHABLE, "cannot reach " + address + ": " + describe(e));
        }
    }

    private static String describe(IOException failure) {
        if (failure instanceof UnknownHostException) {
            return "there is no such host";
        } else if (failure instanceof SSLHandshakeException) {
            return "TLS failed (" + failure.getMessage() + "). To trust a certificate of your own, use"
                    + " JAVA_OPTS='-Djavax.net.ssl.trustStore=FILE -Djavax.net.ssl.trustStorePassword=PASSWORD'";
        }
        return failure instanceof SSLException ? "it does not speak TLS; try http://" : "" + failure.getMessage();
    }

    /**
     * Writing has no timeout of its own, and would block for ever on a frozen server, so a watchdog closes the
     * connection.
     */
    private void write(HttpURLConnection connection, String body) throws IOException {
        var watchdog = CompletableFuture.runAsync(
                connection::disconnect,
                CompletableFuture.delayedExecutor(request.timeout().toMillis(), MILLISECONDS));
        try (OutputStream out = connection.getOutputStream()) {
            out.write(body.getBytes(UTF_8));
        } finally {
            watchdog.cancel(false);
        }
    }

    private SiteException refusal(HttpURLConnection connection, int status) throws IOException {
        if (status < 0) {
            return new SiteException(Reason.NOT_HERE, address + " does not speak HTTP");
        } else if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
            return unauthorized();
        }
        String detail = detail(connection);
        String answered = address + " answered " + status;
        String location = connection.getHeaderField("Location");
        if (location != null) {
            return new SiteException(Reason.NOT_HERE, answered + ", and points to " + location);
        } else if (status == 429 || status >= 500) {
            boolean didNothing = status == 429 || (detail != null && detail.endsWith("none was accepted"));
            return new SiteException(
                    didNothing ? Reason.BUSY : Reason.IN_DOUBT,
                    answered + ": "
                            + (detail != null ? detail : "its " + request.service() + " may be down or starting"),
                    status,
                    Duration.ofSeconds(connection.getHeaderFieldInt("Retry-After", 0)));
        } else if (detail == null && status != HttpURLConnection.HTTP_ENTITY_TOO_LARGE) {
            return new SiteException(Reason.NOT_HERE, answered + ", and not as Meerkat would");
        } else if (status == HttpURLConnection.HTTP_NOT_FOUND && detail != null) {
            return detail.startsWith("there is no route")
                    ? new SiteException(Reason.NOT_HERE, address + " has no /api/v1/" + request.resource())
                    : new SiteException(Reason.REFUSED, detail, status, Duration.ZERO);
        }
        return new SiteException(
                Reason.REFUSED, answered + (detail == null ? "" : ": " + detail), status, Duration.ZERO);
    }

    private SiteException unauthorized() {
        String message = token.isEmpty()
                ? " needs a token; give it in " + SiteOptions.TOKEN_VARIABLE + " or with --token-file"
                : " does not know this token; check " + SiteOptions.TOKEN_VARIABLE + " or --token-file";
        return new SiteException(Reason.REFUSED, address + message, HttpURLConnection.HTTP_UNAUTHORIZED, Duration.ZERO);
    }

    /** Returns the detail of an RFC 9457 problem, which all of Meerkat's errors are, or null for any other answer. */
    private static @Nullable String detail(HttpURLConnection connection) throws IOException {
        try (InputStream body = connection.getErrorStream()) {
            return body != null
                            && String.valueOf(connection.getContentType()).startsWith("application/problem+json")
                            && Json.parse(new String(body.readNBytes(MAX_PROBLEM_BYTES), UTF_8))
                                    instanceof Map<?, ?> problem
                            && problem.get("detail") instanceof String detail
                    ? detail
                    : null;
        } catch (BadInputException notJson) {
            return null;
        }
    }
}
