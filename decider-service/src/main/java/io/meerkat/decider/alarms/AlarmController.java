package io.meerkat.decider.alarms;

import io.meerkat.decider.deciding.Decider;
import io.meerkat.engine.Inspector;
import io.meerkat.engine.alarm.Alarm;
import io.meerkat.engine.alarm.AlarmOrder;
import io.meerkat.engine.alarm.AlarmPlace;
import io.meerkat.model.value.Node;
import io.meerkat.web.ApiException;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.links.Link;
import io.swagger.v3.oas.annotations.links.LinkParameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Lists and counts the active alarms. */
@RestController
@RequestMapping("/api/v1/alarms")
class AlarmController {
    private static final Pattern CURSOR = Pattern.compile("(\\d) (-?\\d{1,18}) (.+)");

    /**
     * The alarms that fit the filters.
     *
     * @param ids all their ids, in no particular order
     */
    record AlarmIds(List<String> ids) {}

    private final Decider decider;
    private final AlarmReader reader;

    AlarmController(Decider decider, AlarmReader reader) {
        this.decider = decider;
        this.reader = reader;
    }

    /**
     * List the active alarms. The oldest comes first. An alarm is active from when a condition or a silence raises it
     * until it clears. Meerkat's own alarms are among them, under rule names that start with {@code meerkat.}.
     *
     * <p>The example shows one for each warm freezer.
     *
     * @param sort {@code severity} puts the most severe first, and among those the newest
     */
    @ApiResponse(
            responseCode = "200",
            description = "One page.",
            links = {
                @Link(
                        name = "first",
                        operationId = "getAlarm",
                        description = "Get the first again.",
                        parameters = @LinkParameter(name = "id", expression = "$response.body#/items/0/id")),
                @Link(
                        name = "acknowledge",
                        operationId = "acknowledgeAlarm",
                        description = "Acknowledge the oldest.",
                        parameters = @LinkParameter(name = "id", expression = "$response.body#/items/0/id"))
            })
    @GetMapping
    Page<Alarm> listAlarms(
            @ParameterObject AlarmFilter filter,
            @Parameter(schema = @Schema(allowableValues = {"age", "severity"}))
                    @RequestParam(required = false)
                    @Nullable
                    String sort,
            Paging paging) {
        AlarmOrder order = new Node(sort, "sort").orElse(AlarmOrder.AGE, node -> node.oneOf(AlarmOrder.class));
        AlarmPlace after = paging.after() == null ? null : placeOf(paging.after());
        return paging.page(
                reader.next(filter::takesRule, testOf(filter), order, after, paging.fetch()),
                alarm -> cursorOf(AlarmPlace.of(alarm)));
    }

    /**
     * Count the active alarms. They are counted by state, by severity, and by a field of your choice.
     *
     * @param groupBy {@code rule}, a key field or a table's column
     */
    @ApiResponse(responseCode = "200", description = "The counts.")
    @GetMapping("/counts")
    AlarmCounts countAlarms(
            @ParameterObject AlarmFilter filter, @RequestParam(required = false) @Nullable String groupBy) {
        Set<String> fields = decider.inspect(Inspector::keyFieldNames);
        if (groupBy != null && !groupBy.equals("rule")) {
            MuteController.checkField(new Node(groupBy, "groupBy"), fields);
        }
        return AlarmCounts.of(matching(filter).toList(), groupBy, List.copyOf(fields));
    }

    /**
     * List the ids of the active alarms. Pass them to {@code POST /api/v1/alarms/ack} to acknowledge just these, and none
     * that is raised in between.
     */
    @ApiResponse(responseCode = "200", description = "All of them, in one answer.")
    @GetMapping("/ids")
    AlarmIds listAlarmIds(@ParameterObject AlarmFilter filter) {
        return new AlarmIds(matching(filter).map(each -> each.id()).toList());
    }

    /**
     * Get an active alarm. Once it has cleared, {@code GET /api/v1/excursions} has its record.
     *
     * @param id an {@code id} from the answer to {@code GET /api/v1/alarms}, so send that first
     */
    @ApiResponse(responseCode = "200", description = "The alarm.")
    @ApiResponse(responseCode = "404", description = "No active alarm has that id. It may have cleared.")
    @GetMapping("/{id}")
    Alarm getAlarm(@PathVariable String id) {
        return decider.inspect(engine -> engine.alarm(id)).orElseThrow(() -> notActive(id));
    }

    static ApiException notActive(String id) {
        return ApiException.notFound("no active alarm has the id '" + id + "'; it may have cleared");
    }

    private static String cursorOf(AlarmPlace place) {
        return place.severityRank() + " " + place.raisedAt() + " " + place.id();
    }

    private static AlarmPlace placeOf(String cursor) {
        Matcher parts = CURSOR.matcher(cursor);
        if (!parts.matches()) {
            throw Paging.badCursor();
        }
        return new AlarmPlace(Integer.parseInt(parts.group(1)), Long.parseLong(parts.group(2)), parts.group(3));
    }

    private Stream<Alarm> matching(AlarmFilter filter) {
        Predicate<Alarm> test = testOf(filter);
        return reader.read(filter::takesRule).filter(test);
    }

    private Predicate<Alarm> testOf(AlarmFilter filter) {
        if (filter.field() != null) {
            MuteController.checkField(new Node(filter.field(), "field"), decider.inspect(Inspector::keyFieldNames));
        }
        return filter.toPredicate();
    }
}
