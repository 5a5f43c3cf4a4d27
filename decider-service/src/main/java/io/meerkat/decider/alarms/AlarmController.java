package io.meerkat.decider.alarms;

import io.meerkat.decider.deciding.Decider;
import io.meerkat.engine.Inspector;
import io.meerkat.engine.alarm.Alarm;
import io.meerkat.engine.rulebook.OwnAlarms;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.value.Node;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.web.ApiException;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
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
    private final Definitions definitions;
    private final Decider decider;

    AlarmController(Definitions definitions, Decider decider) {
        this.definitions = definitions;
        this.decider = decider;
    }

    @GetMapping("/alarms")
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
    Page<Map<String, @Nullable Object>> mutes(Paging paging) {
        return paging.slice(
                decider.inspect(Inspector::mutes),
                mute -> mute.get("rule") + (mute.get("key") == null ? "" : "\0" + mute.get("key")));
    }

    @PostMapping("/rules/{name}/mute")
    Map<String, @Nullable Object> mute(
            @PathVariable String name,
            @RequestParam("for") String duration,
            @RequestParam(required = false) @Nullable String key) {
        mute(name, key, new Node(duration, "for").positiveDuration());
        return decider.inspect(engine -> {
            Map<String, @Nullable Object> answer = engine.mutes().stream()
                    .filter(mute -> name.equals(mute.get("rule")) && Objects.equals(key, mute.get("key")))
                    .findFirst()
                    .orElseGet(LinkedHashMap::new);
            if (!answer.isEmpty()) {
                // The mute stands, since a device may be muted before it is installed.
                answer.put(
                        "warnings",
                        Stream.ofNullable(key)
                                .flatMap(shown -> engine.unknownKey(name, shown).stream())
                                .toList());
            }
            return answer;
        });
    }

    @DeleteMapping("/rules/{name}/mute")
    ResponseEntity<Void> unmute(@PathVariable String name, @RequestParam(required = false) @Nullable String key) {
        mute(name, key, Duration.ZERO);
        return ResponseEntity.noContent().build();
    }

    @PostMapping("/rules/{name}/retire")
    Map<String, Object> retireKey(@PathVariable String name, @RequestParam String key) {
        definitions.get(Kind.RULE, name);
        int retired = decider.command(command -> new LogRecord.Retire(command, name, key));
        if (retired == 0) {
            throw ApiException.notFound("the rule '" + name + "' has nothing for the key '" + key + "'");
        }
        return Map.of("retired", retired);
    }

    @PostMapping("/sources/retire")
    Map<String, Object> retireSource(@RequestParam String source) {
        return Map.of("retired", decider.command(command -> new LogRecord.Retire(command, null, source)));
    }

    private void mute(String rule, @Nullable String key, Duration duration) {
        if (!OwnAlarms.isRule(rule)) {
            definitions.get(Kind.RULE, rule);
        }
        decider.command(command -> new LogRecord.Mute(command, rule, key, duration.toMillis()));
    }
}
