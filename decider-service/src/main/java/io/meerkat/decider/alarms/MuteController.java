package io.meerkat.decider.alarms;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.meerkat.decider.deciding.Decider;
import io.meerkat.engine.Inspector;
import io.meerkat.engine.MuteView;
import io.meerkat.engine.rulebook.OwnAlarms;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Suggestions;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.value.Node;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.service.audit.AuditedChange;
import io.meerkat.web.ApiException;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import io.meerkat.web.security.CurrentCaller;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Sets, lists and ends mutes. Each command takes effect by its place in the log. */
@RestController
@RequestMapping("/api/v1")
class MuteController {
    private static final String WHICH_MUTE = "give either field and value, or rule with an optional key";

    /**
     * A mute that has just been set. It is empty if it is already over, or the site's budget has no room for it.
     *
     * @param warnings a key or value that has not been seen gets one, with the nearest
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record NewMute(
            @JsonUnwrapped @Nullable MuteView mute,
            @Nullable List<String> warnings) {}

    private final Definitions definitions;
    private final Decider decider;

    MuteController(Definitions definitions, Decider decider) {
        this.definitions = definitions;
        this.decider = decider;
    }

    /** List the mutes in force. Those of values come first, and then those of rules, by rule and key. */
    @ApiResponse(responseCode = "200", description = "One page.")
    @GetMapping("/mutes")
    Page<MuteView> listMutes(Paging paging) {
        return paging.slice(
                decider.inspect(Inspector::mutes),
                mute -> mute.rule() == null
                        ? "\0" + mute.field() + "\0" + mute.value()
                        : mute.rule() + (mute.key() == null ? "" : "\0" + mute.key()));
    }

    /**
     * Mute a rule, or one of its keys, for a while. Nothing is matched, raised or reminded meanwhile, though alarms
     * still clear. A condition that is still true when the mute ends is raised then.
     *
     * @param key without it, the whole rule
     */
    @ApiResponse(responseCode = "200", description = "The mute.")
    @ApiResponse(responseCode = "404", description = "There is no rule of that name.")
    @PostMapping("/rules/{name}/mute")
    NewMute muteRule(
            @PathVariable String name,
            @Parameter(description = "How long, such as `90s`, `20m`, `2h` or `3d`.", example = "2h")
                    @RequestParam("for")
                    String duration,
            @Parameter(example = "freezer-2") @RequestParam(required = false) @Nullable String key) {
        return muteKeys(name, key, lengthOf(duration), null);
    }

    /**
     * End a mute. Ending a whole rule's mute leaves those of its single keys.
     *
     * @param key without it, the whole rule's mute
     */
    @ApiResponse(responseCode = "204", description = "That mute is no longer in force.")
    @ApiResponse(responseCode = "404", description = "There is no rule of that name.")
    @DeleteMapping("/rules/{name}/mute")
    ResponseEntity<Void> unmuteRule(
            @PathVariable String name,
            @Parameter(example = "freezer-2") @RequestParam(required = false) @Nullable String key) {
        mute(name, key, Duration.ZERO, null);
        return ResponseEntity.noContent().build();
    }

    /**
     * Set a mute, with a reason. Give {@code field} and {@code value} to mute a device, or a value such as a building, in all
     * rules but Meerkat's own. That covers each key that has the value in one of its own fields or table columns. Or give
     * {@code rule}, and perhaps {@code key}, to mute only that.
     *
     * @param field {@code source} for a device, or another key field or a column
     * @param value its value
     * @param rule a rule, in place of a field and a value
     * @param key only this key of the rule
     * @param reason why, in up to 500 characters
     */
    @ApiResponse(responseCode = "200", description = "The mute.")
    @ApiResponse(responseCode = "404", description = "There is no rule of that name.")
    @PostMapping("/mutes")
    NewMute setMute(
            @Parameter(example = "source") @RequestParam(required = false) @Nullable String field,
            @Parameter(example = "freezer-2") @RequestParam(required = false) @Nullable String value,
            @RequestParam(required = false) @Nullable String rule,
            @RequestParam(required = false) @Nullable String key,
            @Parameter(description = "How long, such as `90s`, `20m`, `2h` or `3d`.", example = "2h")
                    @RequestParam("for")
                    String duration,
            @Parameter(example = "Being repaired") @RequestParam(required = false) @Nullable String reason) {
        String why = Remarks.read(new Node(reason, "reason"));
        if (rule != null && field == null && value == null) {
            AuditedChange.current().describe("mute-rule", "rules/" + rule);
            return muteKeys(rule, key, lengthOf(duration), why);
        }
        if (field == null || value == null || rule != null || key != null) {
            throw new BadInputException(WHICH_MUTE);
        }
        return muteValue(field, new Node(value, "value").nonBlankText(), lengthOf(duration), why);
    }

    /**
     * End the mute of a value or a rule. Name it as it was set. Any other mute that covers the same keys stays.
     *
     * @param field the mute's field
     * @param value its value
     * @param rule its rule, in place of a field and a value
     * @param key the rule's key
     */
    @ApiResponse(responseCode = "204", description = "That mute is no longer in force.")
    @ApiResponse(
            responseCode = "404",
            description = "There is no such rule, or no mute of that value. It may have ended.")
    @DeleteMapping("/mutes")
    ResponseEntity<Void> endMute(
            @Parameter(example = "source") @RequestParam(required = false) @Nullable String field,
            @Parameter(example = "freezer-2") @RequestParam(required = false) @Nullable String value,
            @RequestParam(required = false) @Nullable String rule,
            @RequestParam(required = false) @Nullable String key) {
        if (rule != null && field == null && value == null) {
            AuditedChange.current().describe("unmute-rule", "rules/" + rule);
            return unmuteRule(rule, key);
        }
        if (field == null || value == null || rule != null || key != null) {
            throw new BadInputException(WHICH_MUTE);
        }
        if (decider.command(command -> new LogRecord.MuteValue(command, field, value, 0, CurrentCaller.name(), null))
                == 0) {
            throw ApiException.notFound("there is no mute of " + field + " '" + value + "'; it may have ended");
        }
        return ResponseEntity.noContent().build();
    }

    private NewMute muteKeys(String name, @Nullable String key, Duration length, @Nullable String reason) {
        mute(name, key, length, reason);
        // An unknown key gets only a warning, since a device may be muted before it is installed.
        return decider.inspect(engine -> engine.mutes().stream()
                .filter(mute -> name.equals(mute.rule()) && Objects.equals(key, mute.key()))
                .findFirst()
                .map(mute -> new NewMute(
                        mute,
                        key == null
                                ? List.of()
                                : engine.unknownKey(name, key).stream().toList()))
                .orElse(new NewMute(null, null)));
    }

    private NewMute muteValue(String field, String value, Duration length, @Nullable String reason) {
        checkField(new Node(field, "field"), decider.inspect(Inspector::keyFieldNames));
        int keys = decider.command(command ->
                new LogRecord.MuteValue(command, field, value, length.toMillis(), CurrentCaller.name(), reason));
        return decider.inspect(engine -> engine.mutes().stream()
                .filter(mute -> field.equals(mute.field()) && value.equals(mute.value()))
                .findFirst()
                .map(mute -> new NewMute(mute, keys > 0 ? List.of() : List.of(unseen(field, value, engine))))
                .orElse(new NewMute(null, null)));
    }

    /** Refuses a field that no key can have, since a command for it would seem to work and do nothing. */
    static void checkField(Node field, Set<String> known) {
        if (!known.contains(field.text())) {
            throw field.error("'" + field.text() + "' is neither a table's column nor in a rule's per"
                    + Suggestions.hint(field.text(), known));
        }
    }

    private static String unseen(String field, String value, Inspector engine) {
        return "no rule has a key whose " + field + " is '" + value + "'"
                + Suggestions.nearest(value, engine.valuesOf(field))
                        .map(nearest -> "; the nearest is '" + nearest + "'")
                        .orElse("");
    }

    private static Duration lengthOf(String duration) {
        return new Node(duration, "for").positiveDuration();
    }

    private void mute(String rule, @Nullable String key, Duration duration, @Nullable String reason) {
        if (!OwnAlarms.isRule(rule)) {
            definitions.get(Kind.RULE, rule);
        }
        decider.command(
                command -> new LogRecord.Mute(command, rule, key, duration.toMillis(), CurrentCaller.name(), reason));
    }
}
