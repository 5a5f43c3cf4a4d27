package io.meerkat.decider.alarms;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.meerkat.decider.deciding.Decider;
import io.meerkat.engine.Inspector;
import io.meerkat.engine.MuteView;
import io.meerkat.engine.alarm.Alarm;
import io.meerkat.engine.rulebook.OwnAlarms;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.value.Node;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.web.ApiException;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.links.Link;
import io.swagger.v3.oas.annotations.links.LinkParameter;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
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
class AlarmController {
    /**
     * A mute that has just been set. It is empty if it is already over, or the site's budget has no room for it.
     *
     * @param warnings a key that the rule has not seen gets one, with the nearest key
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record NewMute(
            @JsonUnwrapped @Nullable MuteView mute,
            @Nullable List<String> warnings) {}

    /**
     * What has been forgotten.
     *
     * @param retired how many keys
     */
    record Retired(int retired) {}

    private final Definitions definitions;
    private final Decider decider;

    AlarmController(Definitions definitions, Decider decider) {
        this.definitions = definitions;
        this.decider = decider;
    }

    /**
     * List the active alarms. The oldest comes first. An alarm is active from when a condition or a silence raises it
     * until it clears. Meerkat's own alarms are among them, under rule names that start with {@code meerkat.}.
     *
     * <p>The example shows one for each warm freezer.
     *
     * @param rule only those of this rule
     * @param key only those of this key
     */
    @ApiResponse(
            responseCode = "200",
            description = "One page.",
            links =
                    @Link(
                            name = "acknowledge",
                            operationId = "acknowledgeAlarm",
                            description = "Acknowledge the oldest.",
                            parameters = @LinkParameter(name = "id", expression = "$response.body#/items/0/id")))
    @GetMapping("/alarms")
    Page<Alarm> listAlarms(
            @Parameter(example = "freezer-warm") @RequestParam(required = false) @Nullable String rule,
            @RequestParam(required = false) @Nullable String key,
            Paging paging) {
        List<Alarm> alarms = decider.inspect(Inspector::alarms).stream()
                .filter(alarm ->
                        (rule == null || rule.equals(alarm.rule())) && (key == null || key.equals(alarm.key())))
                .toList();
        return paging.slice(
                alarms,
                alarm -> String.format(Locale.ROOT, "%020d%s", alarm.raisedAt().toEpochMilli(), alarm.id()));
    }

    /**
     * Acknowledge an alarm. Its reminders stop. It stays active until it clears.
     *
     * @param id an {@code id} from the answer to {@code GET /api/v1/alarms}, so send that first
     */
    @ApiResponse(responseCode = "200", description = "The alarm. If it has cleared in the same moment, only its id.")
    @ApiResponse(responseCode = "404", description = "No active alarm has that id. It may have cleared.")
    @PostMapping("/alarms/{id}/ack")
    AcknowledgedAlarm acknowledgeAlarm(@PathVariable String id) {
        if (decider.command(command -> new LogRecord.Acknowledge(command, id)) == 0) {
            throw ApiException.notFound("no active alarm has the id '" + id + "'; it may have cleared");
        }
        return decider.inspect(Inspector::alarms).stream()
                .filter(alarm -> alarm.id().equals(id))
                .findFirst()
                .map(AcknowledgedAlarm::of)
                .orElse(AcknowledgedAlarm.cleared(id));
    }

    /** List the mutes in force. They are ordered by rule, and then by key. */
    @ApiResponse(responseCode = "200", description = "One page.")
    @GetMapping("/mutes")
    Page<MuteView> listMutes(Paging paging) {
        return paging.slice(
                decider.inspect(Inspector::mutes), mute -> mute.rule() + (mute.key() == null ? "" : "\0" + mute.key()));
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
        mute(name, key, new Node(duration, "for").positiveDuration());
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
        mute(name, key, Duration.ZERO);
        return ResponseEntity.noContent().build();
    }

    /**
     * Make a rule forget one key. Its runs halt, its alarm clears, and its silence is no longer watched. The key comes
     * back with its next event.
     *
     * <p>In the example, the second freezer is taken out of service.
     *
     * @param key the key to forget
     */
    @ApiResponse(responseCode = "200", description = "The key is forgotten.")
    @ApiResponse(responseCode = "404", description = "There is no such rule, or it has nothing for that key.")
    @PostMapping("/rules/{name}/retire")
    Retired retireKey(@PathVariable String name, @Parameter(example = "freezer-2") @RequestParam String key) {
        definitions.get(Kind.RULE, name);
        int retired = decider.command(command -> new LogRecord.Retire(command, name, key));
        if (retired == 0) {
            throw ApiException.notFound("the rule '" + name + "' has nothing for the key '" + key + "'");
        }
        return new Retired(retired);
    }

    /**
     * Retire a device from every rule. Each rule whose {@code per} includes {@code source} forgets the device's keys:
     * runs halt, alarms clear, and its silence is no longer watched. Its newest time is forgotten too, so its next
     * event is never late.
     *
     * @param source the device
     */
    @ApiResponse(responseCode = "200", description = "It is forgotten, or was not known.")
    @PostMapping("/sources/retire")
    Retired retireSource(@Parameter(example = "freezer-1") @RequestParam String source) {
        return new Retired(decider.command(command -> new LogRecord.Retire(command, null, source)));
    }

    private void mute(String rule, @Nullable String key, Duration duration) {
        if (!OwnAlarms.isRule(rule)) {
            definitions.get(Kind.RULE, rule);
        }
        decider.command(command -> new LogRecord.Mute(command, rule, key, duration.toMillis()));
    }
}
