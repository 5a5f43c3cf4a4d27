package io.meerkat.receiver.events;

import static java.util.Objects.requireNonNull;

import io.meerkat.model.BadInputException;
import io.meerkat.model.Suggestions;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Map;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.support.DefaultConversionService;

/**
 * The query of a post of events.
 *
 * @param actions with {@code false}, the matches that these events complete run no action
 * @param upload with {@code true}, these are past readings, and models learn from them before rules judge them. That is taken for granted if there are 100 or more and they span an hour
 */
record PostOptions(
        @Schema(defaultValue = "true") boolean actions,
        @Schema(defaultValue = "false") boolean upload) {
    /** Gateways add parameters of their own, which are passed over. But a misspelt {@code actions} would run a pump. */
    static PostOptions of(HttpServletRequest request) {
        Map<String, String[]> query = request.getQueryString() == null ? Map.of() : request.getParameterMap();
        query.forEach((name, values) -> {
            if (name.equals("actions")) {
                if (values.length > 1 || values[0].isBlank()) {
                    throw new BadInputException(name, "expected true or false, once");
                }
            } else if (name.matches("(?i)(no.?)?actions?")
                    || !Suggestions.hint(name, List.of("actions")).isEmpty()) {
                throw new BadInputException(name, "unknown query parameter; to run no actions, use actions=false");
            }
        });
        return new PostOptions(flag(query, "actions", true), flag(query, "upload", false));
    }

    private static boolean flag(Map<String, String[]> query, String name, boolean otherwise) {
        String[] values = query.get(name);
        if (values == null || values[0].isBlank()) {
            return otherwise;
        }
        try {
            return requireNonNull(DefaultConversionService.getSharedInstance().convert(values[0], Boolean.class));
        } catch (ConversionException e) {
            throw new BadInputException(name, "expected true or false, found '" + values[0] + "'");
        }
    }
}
