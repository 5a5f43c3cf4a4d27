package io.meerkat.support.web;

import io.meerkat.model.BadInputException;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;

/** Guards a route on which leaving a parameter out does more, such as muting a whole rule instead of one key. */
public final class Queries {
    private Queries() {}

    /** Refuses any other query parameter, and a body, since either may be one of these, misspelt or misplaced. */
    public static void allowOnly(HttpServletRequest request, String... names) {
        for (String name : request.getParameterMap().keySet()) {
            if (!List.of(names).contains(name)) {
                throw new BadInputException(
                        name, "unknown query parameter; this route takes " + String.join(" and ", names));
            }
        }
        // Some clients cannot post without a body, and send {}.
        if (request.getContentLengthLong() > "{}".length()) {
            throw new BadInputException(
                    "this route takes no body; give " + String.join(" and ", names) + " in the query");
        }
    }
}
