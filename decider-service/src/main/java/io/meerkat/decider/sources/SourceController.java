package io.meerkat.decider.sources;

import io.meerkat.decider.deciding.Decider;
import io.meerkat.decider.recent.FieldSeries;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.EventView;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Shows what is coming in, so that people can see which types and fields there are to write rules for. */
@RestController
@RequestMapping("/api/v1/sources")
class SourceController {
    private final Decider decider;

    SourceController(Decider decider) {
        this.decider = decider;
    }

    /**
     * List the last event of each source and type. They show which types and fields there are to write rules for. A
     * decider knows those that it has read since it started, and past a few thousand it leaves out the quietest.
     *
     * @param type only those of this type
     * @param search only those whose source or type holds this text, in any letter case
     */
    @ApiResponse(responseCode = "200", description = "One page, by source and then by type.")
    @GetMapping
    Page<EventView> listSources(
            @RequestParam(required = false) @Nullable String type,
            @RequestParam(defaultValue = "") String search,
            Paging paging) {
        String wanted = search.toLowerCase(Locale.ROOT);
        List<Event> found = decider.sources().lastEvents().stream()
                .filter(event -> type == null || type.isEmpty() || type.equals(event.type()))
                .filter(event -> Stream.of(event.source(), event.type())
                        .anyMatch(text -> text.toLowerCase(Locale.ROOT).contains(wanted)))
                .toList();
        return paging.slice(found, event -> event.source() + '\0' + event.type())
                .map(EventView::of);
    }

    /**
     * List a source's latest numbers, field by field. Each field has up to 256 points, and fewer on a large site.
     *
     * @param source the device
     * @param type only those of this type
     */
    @ApiResponse(responseCode = "200", description = "One page, by type and then by field.")
    @GetMapping("/readings")
    Page<FieldSeries> listReadings(
            @Parameter(example = "km-12") @RequestParam String source,
            @RequestParam(required = false) @Nullable String type,
            Paging paging) {
        return paging.slice(
                decider.sources().series(source, type == null || type.isEmpty() ? null : type),
                series -> series.type() + '\0' + series.field());
    }
}
