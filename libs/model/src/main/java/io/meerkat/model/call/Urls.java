package io.meerkat.model.call;

import io.meerkat.model.BadInputException;
import io.meerkat.model.Problem;
import io.meerkat.model.template.Template;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the URL of an HTTP call. No host name is resolved, so every replica accepts or refuses the same URLs. */
public final class Urls {
    private static final Pattern ORIGIN = Pattern.compile("(?i)https?://([^/?#]*)");
    private static final Pattern LINK_LOCAL = Pattern.compile("(?i)169\\.254\\.\\d+\\.\\d+|\\[fe[89ab][0-9a-f]:.*");
    private static final Pattern LONE_PERCENT = Pattern.compile("%(?![0-9A-Fa-f]{2})");
    private static final int HIGHEST_PORT = 65_535;

    private Urls() {}

    public static CallText parse(String text) {
        List<Template.Part> parts = Template.parse(text.strip()).parts();
        String start = !parts.isEmpty() && parts.get(0) instanceof Template.Literal first ? first.text() : "";
        Matcher origin = ORIGIN.matcher(start);
        if (!origin.lookingAt()) {
            throw new BadInputException("expected a URL that starts with http:// or https:// and a host");
        }
        if (origin.end() == start.length() && parts.size() > 1) {
            throw Problem.of("a placeholder cannot be part of the host or port; put it after the / that follows them")
                    .atColumn(((Template.Placeholder) parts.get(1)).column())
                    .toException();
        }
        if (origin.group(1).contains("@")) {
            throw new BadInputException(
                    "a user and password in the URL are not sent; give them as username and password, beside the URL");
        }
        origin(origin.group(1));

        List<CallText.Piece> pieces = new ArrayList<>();
        pieces.add(new CallText.Literal(origin.group() + encode(start.substring(origin.end()))));
        boolean inQuery = start.contains("?");
        for (Template.Part part : parts.subList(1, parts.size())) {
            if (part instanceof Template.Literal literal) {
                pieces.add(new CallText.Literal(encode(literal.text())));
                inQuery |= literal.text().contains("?");
            } else {
                pieces.add(CallText.slot(
                        (Template.Placeholder) part, inQuery ? PlaceholderContext.QUERY : PlaceholderContext.PATH));
            }
        }
        return new CallText(List.copyOf(pieces));
    }

    /** A host as it was written, and its port, which is -1 if there was none. */
    public record Origin(String host, int port) {
        public int portOr(int usual) {
            return port > 0 ? port : usual;
        }
    }

    /** Reads the host and optional port of a URL of any protocol. */
    public static Origin origin(String authority) {
        URI uri;
        try {
            // Java's parser refuses the '_' that the names of containers and devices often have.
            uri = new URI("any://" + authority.replace('_', 'x')).parseServerAuthority();
        } catch (URISyntaxException e) {
            throw notAHost(authority);
        }
        if (uri.getHost() == null || uri.getRawUserInfo() != null) {
            throw notAHost(authority);
        }
        if (uri.getPort() == 0 || uri.getPort() > HIGHEST_PORT) {
            throw new BadInputException("the port must be from 1 to " + HIGHEST_PORT);
        }
        if (LINK_LOCAL.matcher(uri.getHost()).matches()) {
            throw new BadInputException(uri.getHost() + " is a link-local address, which Meerkat never calls");
        }
        return new Origin(authority.substring(0, uri.getHost().length()), uri.getPort());
    }

    private static BadInputException notAHost(String authority) {
        return new BadInputException("'" + authority + "' is not a host with an optional port; "
                + "a host name is made of ASCII letters, digits, '-', '_' and '.'");
    }

    /** Encodes what a URL cannot hold, as a browser would, and keeps the escapes that the user wrote. */
    private static String encode(String literal) {
        if (literal.contains("#")) {
            throw new BadInputException("what follows a # is never sent; write %23 for the character itself");
        }
        return PlaceholderContext.percentEncode(
                LONE_PERCENT.matcher(literal).replaceAll("%25"),
                c -> PlaceholderContext.isUnreserved(c) || "%/?:@!$&'()*+,;=".indexOf(c) >= 0);
    }
}
