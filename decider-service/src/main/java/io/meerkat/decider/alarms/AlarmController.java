package io.meerkat.decider.alarms;

import io.meerkat.decider.deciding.Decider;
import io.meerkat.engine.Inspector;
import io.meerkat.engine.alarm.Alarm;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.message.LogRecord;
import io.meerkat.model.value.Node;
import io.meerkat.support.definitions.Definitions;
import io.meerkat.support.web.ApiException;
import io.meerkat.support.web.Page;
import io.meerkat.support.web.Paging;
import io.meerkat.support.web.Queries;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Active alarms, and the commands that quieten them. Each command takes effect by its place in the log. */
@RestController
@RequestMapping("/api/v1")
@Tag(name = "alarms")
class AlarmController {
    private final Definitions definitions;
    private final Decider decider;

    AlarmController(@Qualifier("deciderDefinitions") Definitions definitions, Decider decider) {
        this.definitions = definitions;
        this.decider = decider;
    }

    @GetMapping("/alarms")
    @Operation(summary = "List the active alarms, oldest first")
    Page<Map<String, Object>> alarms(
            @RequestParam(required = false) @Nullable String rule,
            @RequestParam(required = false) @Nullable String key,
            Paging paging) {
        List<Alarm> alarms = decider.inspect(Inspector::alarms).stream()
                .filter(alarm ->
                        (rule == null || rule.equals(alarm.rule())) && (key == null || key.equals(alarm.key())))
                .toList();
        return paging.slice(alarms, alarm -> String.format(Locale.ROOT, "%020d%s", alarm.raisedAt(), alarm.id()))
                .map(Alarm::toDocument);
    }

    @PostMapping("/alarms/{id}/ack")
    @Operation(summary = "Acknowledge an alarm", description = "Its reminders stop. It stays active until it clears.")
    @ApiResponse(responseCode = "200", description = "It is acknowledged")
    @ApiResponse(responseCode = "404", description = "No active alarm has that id")
    Map<String, Object> acknowledge(@PathVariable String id) {
        if (decider.command(command -> new LogRecord.Acknowledge(command, id)) == 0) {
            throw ApiException.notFound("no active alarm has the id '" + id + "'; it may have cleared");
        }
        return decider.inspect(Inspector::alarms).stream()
                .filter(alarm -> alarm.id().equals(id))
                .map(Alarm::toDocument)
                .findFirst()
                .orElse(Map.of("id", id, "acknowledged", true));
    }

    @GetMapping("/mutes")
    @Operation(summary = "List the mutes in force")
    Page<Map<String, @Nullable Object>> mutes(Paging paging) {
        return paging.slice(
                decider.inspect(Inspector::mutes),
                mute -> mute.get("rule") + (mute.get("key") == null ? "" : "\0" + mute.get("key")));
    }

    @PostMapping("/rules/{name}/mute")
    @Operation(
            summary = "Mute a rule, or one of its keys, for a while",
            description =
                    "Nothing is matched, raised or reminded meanwhile, though alarms still clear. A condition that is still "
                            + "true when the mute ends is raised then.")
    Map<String, @Nullable Object> mute(
            @PathVariable String name,
            @Parameter(example = "2h") @RequestParam("for") String duration,
            @RequestParam(required = false) @Nullable String key,
            HttpServletRequest request) {
        Queries.allowOnly(request, "for", "key");
        mute(name, key, new Node(duration, "for").positiveDuration());
        return decider.inspect(Inspector::mutes).stream()
                .filter(mute -> name.equals(mute.get("rule")) && Objects.equals(key, mute.get("key")))
                .findFirst()
                .orElseGet(LinkedHashMap::new);
    }

    @DeleteMapping("/rules/{name}/mute")
    @Operation(summary = "End the mute of a rule, or of one of its keys")
    @ApiResponse(responseCode = "204", description = "That mute is no longer in force")
    ResponseEntity<Void> unmute(
            @PathVariable String name,
            @RequestParam(required = false) @Nullable String key,
            HttpServletRequest request) {
        Queries.allowOnly(request, "key");
        mute(name, key, Duration.ZERO);
        return ResponseEntity.noContent().build();
    }

    @PostMapping("/rules/{name}/retire")
    @Operation(
            summary = "Make a rule forget one key",
            description = "Its runs are halted, its alarm clears, and its silence is no longer watched.")
    @ApiResponse(responseCode = "200", description = "The key is forgotten")
    @ApiResponse(responseCode = "404", description = "The rule has nothing for that key")
    Map<String, Object> retireKey(@PathVariable String name, @RequestParam String key) {
        definitions.get(Kind.RULE, name);
        int retired = decider.command(command -> new LogRecord.Retire(command, name, key));
        if (retired == 0) {
            throw ApiException.notFound("the rule '" + name + "' has nothing for the key '" + key + "'");
        }
        return Map.of("retired", retired);
    }

    @PostMapping("/sources/retire")
    @Operation(
            summary = "Retire a device from every rule that is keyed by source",
            description =
                    "Answers with the number of keys forgotten. The device's newest time is forgotten too, so its next event is never late.")
    Map<String, Object> retireSource(@RequestParam String source) {
        return Map.of("retired", decider.command(command -> new LogRecord.Retire(command, null, source)));
    }

    private void mute(String rule, @Nullable String key, Duration duration) {
        definitions.get(Kind.RULE, rule);
        decider.command(command -> new LogRecord.Mute(command, rule, key, duration.toMillis()));
    }
}
