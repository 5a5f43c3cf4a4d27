package io.meerkat.connectors.http;

import io.meerkat.connectors.core.InvalidCallException;
import io.meerkat.connectors.core.Network;
import io.meerkat.model.definition.HttpLogin;
import io.meerkat.model.definition.HttpLogin.Mechanism;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.hc.client5.http.auth.AuthChallenge;
import org.apache.hc.client5.http.auth.AuthScheme;
import org.apache.hc.client5.http.auth.AuthenticationException;
import org.apache.hc.client5.http.auth.ChallengeType;
import org.apache.hc.client5.http.auth.StandardAuthScheme;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.impl.auth.AuthChallengeParser;
import org.apache.hc.client5.http.impl.auth.BasicScheme;
import org.apache.hc.client5.http.impl.auth.DigestScheme;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.ParseException;
import org.apache.hc.core5.http.ProtocolException;
import org.apache.hc.core5.http.message.ParserCursor;
import org.apache.hc.core5.net.URIBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Logs in by Basic or Digest. The library computes the proofs, but is not left to repeat the request, since it would do
 * so on the connection that brought the challenge, which the server may be closing.
 *
 * <p>A challenge that was met is used again, which spares a round trip, and a small device its few nonces. Only one
 * request has it at a time, so that the counts of a nonce arrive in order. Thread-safe.
 */
final class Logins {
    /** A user of one server. */
    record Login(
            HttpHost server,
            String username,
            String password,
            @Nullable Mechanism mechanism) {
        static Login of(HttpLogin written, URI uri, Network network) {
            // The URI itself has no host if the name has '_' in it.
            var parts = new URIBuilder(uri);
            return new Login(
                    new HttpHost(parts.getScheme(), parts.getHost(), parts.getPort()),
                    network.fill(written.username(), "username"),
                    written.password() == null ? "" : network.fill(written.password(), "password"),
                    written.mechanism());
        }

        /** Adds the proof for this one request. */
        void prove(AuthScheme scheme, HttpRequest request) {
            var context = HttpClientContext.create();
            var credentials = new UsernamePasswordCredentials(username, password.toCharArray());
            try {
                scheme.isResponseReady(server, (scope, unused) -> credentials, context);
                request.setHeader(HttpHeaders.AUTHORIZATION, scheme.generateAuthResponse(server, request, context));
            } catch (AuthenticationException e) {
                throw new InvalidCallException("the username or password cannot be sent by " + scheme.getName());
            }
        }

        @Override
        public String toString() {
            return "a login at " + server;
        }
    }

    private final Map<Login, Deque<AuthScheme>> accepted = new ConcurrentHashMap<>();

    /** Returns the scheme for a call's first request, or null if the server has yet to send a challenge. */
    @Nullable
    AuthScheme take(Login login) {
        return login.mechanism() == Mechanism.BASIC
                ? new BasicScheme()
                : acceptedFor(login).pollFirst();
    }

    /** Keeps a scheme that the server did not refuse, for a later call. */
    void keep(Login login, AuthScheme scheme) {
        if (login.mechanism() != Mechanism.BASIC) {
            acceptedFor(login).addFirst(scheme);
        }
    }

    /**
     * Chooses how to answer a 401: by the first Digest that can be computed, or else by Basic. Returns null if there is
     * no way.
     */
    static @Nullable AuthScheme meet(Login login, HttpResponse refusal, HttpRequest request) {
        if (login.mechanism() == Mechanism.BASIC) {
            return null;
        }
        for (AuthChallenge challenge : challenges(refusal)) {
            try {
                if (is(challenge, StandardAuthScheme.DIGEST)) {
                    // A trial proof shows whether the algorithm is known. It is made on a copy, so that no nonce
                    // count is used up.
                    login.prove(digest(challenge), request);
                    return digest(challenge);
                } else if (is(challenge, StandardAuthScheme.BASIC) && login.mechanism() == null) {
                    return new BasicScheme();
                }
            } catch (ProtocolException | RuntimeException e) {
                // The server may offer another.
            }
        }
        return null;
    }

    private Deque<AuthScheme> acceptedFor(Login login) {
        return accepted.computeIfAbsent(login, unused -> new ConcurrentLinkedDeque<>());
    }

    /** A client may decline to hash the user's name, and the library's proof with a hashed one is not that of RFC 7616. */
    private static AuthScheme digest(AuthChallenge challenge) throws ProtocolException {
        var scheme = new DigestScheme();
        var parameters = challenge.getParams().stream()
                .filter(parameter -> !parameter.getName().equalsIgnoreCase("userhash"))
                .toList();
        scheme.processChallenge(
                new AuthChallenge(ChallengeType.TARGET, challenge.getSchemeName(), null, parameters),
                HttpClientContext.create());
        return scheme;
    }

    /** Lists the challenges in the server's order, except that Basic, which shows the password, comes last. */
    private static List<AuthChallenge> challenges(HttpResponse refusal) {
        List<AuthChallenge> challenges = new ArrayList<>();
        for (Header header : refusal.getHeaders(HttpHeaders.WWW_AUTHENTICATE)) {
            String text = header.getValue();
            try {
                challenges.addAll(AuthChallengeParser.INSTANCE.parse(
                        ChallengeType.TARGET, text, new ParserCursor(0, text.length())));
            } catch (ParseException e) {
                // The server may offer another.
            }
        }
        challenges.sort(Comparator.comparing(challenge -> is(challenge, StandardAuthScheme.BASIC)));
        return challenges;
    }

    private static boolean is(AuthChallenge challenge, String scheme) {
        return challenge.getSchemeName().equalsIgnoreCase(scheme);
    }
}
