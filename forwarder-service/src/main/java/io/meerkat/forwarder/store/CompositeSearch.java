package io.meerkat.forwarder.store;

import static io.meerkat.forwarder.store.CompositeEntity.PART_SIZE;
import static java.util.Objects.requireNonNullElse;

import io.meerkat.jpa.HistoryIndexes;
import io.meerkat.messages.Message;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Finds the composite events that match a filter, and reads no other rows. Thread-safe. */
final class CompositeSearch {
    private final CompositeRepository composites;

    CompositeSearch(CompositeRepository composites) {
        this.composites = composites;
    }

    /** Returns fewer than {@code atMost} only if no more rows from {@code first} to {@code last} match. */
    List<Message.Composite> find(CompositeFilter filter, long first, long last, boolean oldestFirst, int atMost) {
        if (filter.equals(CompositeFilter.ALL)) {
            return messagesOf(
                    oldestFirst
                            ? composites.oldestBetween(first, last, atMost).stream()
                            : composites.newestBetween(first, last, atMost).stream());
        }
        Comparator<Long> order = oldestFirst ? Comparator.naturalOrder() : Comparator.reverseOrder();
        while (true) {
            Long[] seqs = HistoryIndexes.parts(Math.max(first, composites.firstSeq()), last, PART_SIZE, oldestFirst)
                    .boxed()
                    .flatMap(part -> matchesIn(part, filter)
                            .filter(seq -> seq >= first && seq <= last)
                            .sorted(order))
                    .limit(atMost)
                    .toArray(Long[]::new);
            List<CompositeEntity> rows = composites.findBySeqs(seqs);
            // If retention has removed some meanwhile, the short page would look like the last, so the search is
            // repeated.
            if (rows.size() == seqs.length) {
                return messagesOf(rows.stream().sorted(Comparator.comparing(CompositeEntity::seq, order)));
            }
        }
    }

    private Stream<Long> matchesIn(long part, CompositeFilter filter) {
        long since = requireNonNullElse(filter.since(), Long.MIN_VALUE);
        long until = requireNonNullElse(filter.until(), Long.MAX_VALUE);
        String key = filter.key() == null ? null : HistoryIndexes.digestOf(filter.key());
        if (!filter.rules().isEmpty()) {
            return filter.rules().stream()
                    .distinct()
                    .map(rule -> key == null
                            ? composites.seqsOfRule(part, rule, since, until)
                            : composites.seqsOfKeyAndRule(part, key, rule, since, until))
                    .flatMap(List::stream);
        }
        if (key == null) {
            return composites.seqsInPeriod(part, since, until).stream();
        }
        // The index of keys sorts by rule before time, so by itself it cannot skip a part that is outside the period.
        boolean outside =
                (filter.since() != null || filter.until() != null) && !composites.anyInPeriod(part, since, until);
        return outside ? Stream.empty() : composites.seqsOfKey(part, key, since, until).stream();
    }

    private static List<Message.Composite> messagesOf(Stream<CompositeEntity> rows) {
        return rows.map(CompositeEntity::toMessage).toList();
    }
}
