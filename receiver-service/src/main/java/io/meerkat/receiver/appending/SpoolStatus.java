package io.meerkat.receiver.appending;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The state of the spool.
 *
 * @param bytes accepted, and not yet seen in the log
 * @param keptBytes all that the spool holds
 * @param damagedBytes found unreadable since the process started
 * @param delayed events go to the spool first and to the log later
 * @param refusal why no more events can be accepted
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record SpoolStatus(
        long bytes,
        long keptBytes,
        long damagedBytes,
        boolean delayed,
        @Nullable String refusal) {
    static final SpoolStatus NONE = new SpoolStatus(0, 0, 0, false, null);

    /** In words for an operator. */
    Optional<String> problem() {
        if (refusal != null) {
            return Optional.of("the receiver refuses events: " + refusal);
        }
        if (damagedBytes > 0) {
            return Optional.of(damagedBytes + " bytes of the receiver's spool were damaged, and could not be sent");
        }
        return delayed && bytes > 0
                ? Optional.of(bytes + " bytes wait in the receiver's spool for the log")
                : Optional.empty();
    }
}
