package io.meerkat.model.definition;

import io.meerkat.model.call.CallText;
import io.meerkat.model.value.Node;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to log in to an HTTP server. These properties are the same in a call and in a poll.
 *
 * @param password null for an empty one, as some services want beside a key
 * @param mechanism null for whichever the server asks for
 */
public record HttpLogin(
        CallText username,
        @Nullable CallText password,
        @Nullable Mechanism mechanism) {
    /** How the password is proved. */
    public enum Mechanism {
        /** The password itself goes with every request, without waiting to be asked. */
        BASIC,
        /** Only a hash of it is ever sent. */
        DIGEST
    }

    /** Null if the object has no login. */
    static @Nullable HttpLogin read(Node node, Map<String, CallText> headers) {
        CallText username = Access.username(node);
        if (username == null) {
            if (node.get("mechanism").isPresent()) {
                throw node.get("username").error("missing; a mechanism needs one");
            }
            return null;
        }
        if (headers.containsKey("Authorization")) {
            throw node.get("username").error("cannot stand beside the header Authorization; give only one of them");
        }
        return new HttpLogin(
                username,
                node.get("password").ifPresent(Access::secret),
                node.get("mechanism").ifPresent(name -> name.oneOf(Mechanism.class)));
    }
}
