package io.meerkat.engine.dispatch;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.guard.Guard;
import io.meerkat.engine.guard.GuardIndex;
import io.meerkat.engine.guard.Hits;
import io.meerkat.engine.keys.KeyColumn;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Lowering;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The partitions that the events of one type go to. Their filters are indexed like any other guard. */
public final class Route {
    /** One partition that the events may go to. */
    static final class Destination {
        final Partition partition;
        final KeyColumn<ClockedKey> keys;

        /** It is null if only {@code latest} names the type in this partition. */
        final @Nullable Matcher matcher;

        /** The current event's key, if it was admitted. One field is enough, because rules form no cycle. */
        @Nullable
        ClockedKey key;

        private long selectedFor;

        Destination(Partition partition, String type) {
            this.partition = partition;
            this.keys = partition.keys;
            this.matcher = partition.matcher(type);
        }

        boolean isFiltered() {
            return matcher != null && partition.filter != null;
        }
    }

    /** The destinations that {@link #select} has picked. The unfiltered ones always come first. */
    final Destination[] selected;

    private final Destination[] filtered;
    private final Lowering<RuleFrame> lowering;
    private final RuleFrame frame = new RuleFrame();
    private @Nullable LayoutCache<GuardIndex.Subset> filters;
    private long events;

    Route(String type, List<Partition> seeing) {
        selected = seeing.stream()
                .map(partition -> new Destination(partition, type))
                .sorted(Comparator.comparing(Destination::isFiltered))
                .toArray(Destination[]::new);
        filtered = Stream.of(selected).filter(Destination::isFiltered).toArray(Destination[]::new);
        lowering = seeing.get(0).lowering;
    }

    /** Fills {@link #selected} with the destinations whose filters the event may pass, and returns their number. */
    int select(Event event) {
        return filtered.length == 0 ? selected.length : selectAmongFiltered(event);
    }

    private int selectAmongFiltered(Event event) {
        if (filters == null) {
            GuardIndex index = new GuardIndex(
                    Stream.of(filtered)
                            .map(destination -> List.of(Guard.ofFilter(requireNonNull(destination.partition.filter))))
                            .toList(),
                    lowering);
            filters = new LayoutCache<>(index::subsetFor, evicted -> {});
        }
        int count = selected.length - filtered.length;
        Hits hits = filters.get(event.data().names()).search(frame.onNext(event, null), Integer.MAX_VALUE);
        events++;
        for (int i = 0; i < hits.size(); i++) {
            Destination destination = filtered[hits.get(i)];
            if (destination.selectedFor != events) {
                destination.selectedFor = events;
                selected[count++] = destination;
            }
        }
        return count;
    }
}
