package io.meerkat.decider.sources;

import io.meerkat.decider.deciding.Decider;
import io.meerkat.decider.recent.Series;
import io.meerkat.model.event.Event;
import io.meerkat.support.web.Page;
import io.meerkat.support.web.Paging;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Shows what is coming in, so that people can see which types and fields there are to write rules for. */
@RestController
@RequestMapping("/api/v1/sources")
@Tag(name = "sources")
class SourceController {
    private final Decider decider;

    SourceController(Decider decider) {
        this.decider = decider;
    }

    @GetMapping
    @Operation(
            summary = "List the last event of each source and type",
            description =
                    "They are those that this decider has read since it started. Past a few thousand, the quietest are left out.")
    Page<Map<String, @Nullable Object>> listSources(
            @Parameter(description = "Only those of this type") @RequestParam(required = false) @Nullable String type,
            @Parameter(description = "Only those whose source or type holds this text, in any letter case")
                    @RequestParam(defaultValue = "")
                    String search,
            Paging paging) {
        String wanted = search.toLowerCase(Locale.ROOT);
        List<Event> found = decider.sources().lastEvents().stream()
                .filter(event -> type == null || type.isEmpty() || type.equals(event.type()))
                .filter(event -> Stream.of(event.source(), event.type())
                        .anyMatch(text -> text.toLowerCase(Locale.ROOT).contains(wanted)))
                .toList();
        return paging.slice(found, event -> event.source() + '\0' + event.type())
                .map(Event::toDocument);
    }

    @GetMapping("/readings")
    @Operation(
            summary = "List a source's latest numbers, field by field",
            description =
                    "Each field has up to 256 points, and fewer on a large site. `true` counts as 1 and `false` as 0.")
    Page<Series> listReadings(
            @Parameter(description = "The source") @RequestParam String source,
            @Parameter(description = "Only those of this type") @RequestParam(required = false) @Nullable String type,
            Paging paging) {
        return paging.slice(
                decider.sources().series(source, type == null || type.isEmpty() ? null : type),
                series -> series.type() + '\0' + series.field());
    }
}
