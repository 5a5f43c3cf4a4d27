package io.meerkat.engine.dispatch;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.alarm.ExpectedRows;
import io.meerkat.engine.alarm.SilenceHandler;
import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.context.KeptEvent;
import io.meerkat.engine.context.KeyHistory;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.LayeredFields;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives the events that keys hold for their last values the columns and derived fields of the present, after a table
 * or a derived field has changed. The members of groups get them too. Runs and windows keep what they saw.
 */
public final class KeyEnrichment {
    private static final String HIDDEN = "the rule's filter now hides the key";

    private final EvaluationContext context;
    private final Partitions partitions;
    private final EventDispatcher dispatcher;

    /** An event that several partitions hold stays one event. */
    private final IdentityHashMap<Event, Event> replaced = new IdentityHashMap<>();

    public KeyEnrichment(EvaluationContext context, Partitions partitions, EventDispatcher dispatcher) {
        this.context = context;
        this.partitions = partitions;
        this.dispatcher = dispatcher;
    }

    /** Returns the keys whose last values have changed, which their rules must judge again. */
    public List<ClockedKey> renew() {
        Set<ClockedKey> changed = new LinkedHashSet<>();
        for (Partition partition : partitions.all()) {
            for (ClockedKey key : partition.keys()) {
                boolean wasHidden = partition.filter != null
                        && !partition.filterUsesHistory
                        && !partition.perSource
                        && isHidden(key);
                KeyHistory history = key.history();
                boolean membersChanged = history != null && history.reviseGroups(event -> renewMember(event, key));
                if (key.replaceEvents(event -> renew(event, key)) || membersChanged) {
                    changed.add(key);
                    if (wasHidden && !isHidden(key)) {
                        stopAwaitingOtherDevices(key);
                    }
                }
            }
            if (!partition.perSource) {
                forgetMovedCounters(partition);
            }
        }
        List<ClockedKey> renewed = List.copyOf(changed);
        for (Partition partition : partitions.all()) {
            if (partition.filter != null && !partition.filterUsesHistory) {
                refilter(partition, renewed, changed);
            }
        }
        return List.copyOf(changed);
    }

    /** An event stays as it is if it would now have another key, so a freezer keeps the values of a sensor that has left. */
    private Event renew(Event event, ClockedKey key) {
        Event known = replaced.get(event);
        Event next = known != null
                ? known
                : context.enrichment().enrich(event.withAssessments(Map.of())).withAssessments(event.assessments());
        if (LayeredFields.haveSameLayers(event.plainData(), next.plainData())
                || !key.id().equals(key.partition.signature.per().keyOf(next))) {
            return event;
        }
        if (known == null) {
            replaced.put(event, next);
            context.meter().grew(Math.max(0, SizeEstimates.withNames(next) - SizeEstimates.withNames(event)));
        }
        return next;
    }

    /** Returns null if the event no longer reaches the key, since no other could then replace the member's value. */
    private @Nullable Event renewMember(Event event, ClockedKey key) {
        Event next = context.enrichment().enrich(event);
        if (LayeredFields.haveSameLayers(event.plainData(), next.plainData())) {
            return event;
        }
        Partition partition = key.partition;
        boolean stays = key.id().equals(partition.signature.per().keyOf(next))
                && (partition.filterUsesHistory || partition.passes(next, null));
        return stays ? renew(event, key) : null;
    }

    /**
     * Removes the keys that a partition's filter now hides, since no event could end their alarms. A key that other devices share stays. Those that it now
     * lets through start with the last values that it had hidden.
     */
    private void refilter(Partition partition, List<ClockedKey> renewed, Set<ClockedKey> changed) {
        List<ClockedKey> hidden = new ArrayList<>();
        for (ClockedKey key : renewed) {
            if (key.partition.equals(partition)) {
                if (isHidden(key)) {
                    hidden.add(key);
                }
            } else if (key.partition.filter == null
                    && key.partition.filteredRules > 0
                    && key.partition.signature.per().equals(partition.signature.per())
                    && isNewTo(partition, key)) {
                KeyMigration.takeValues(partition, key, false);
                ClockedKey admitted = partition.find(key.id());
                if (admitted != null) {
                    admitted.replan(partition.plan, null);
                    partition.reschedule(admitted);
                    changed.add(admitted);
                }
            }
        }
        Set<String> shared = hidden.isEmpty() || partition.perSource ? Set.of() : keysOfRows(partition);
        for (ClockedKey key : hidden) {
            dispatcher.change(key, () -> {
                if (shared.contains(key.id())) {
                    awaitOtherDevices(key);
                } else {
                    key.states().forEach(state -> state.handler().drop(key, HIDDEN));
                }
            });
            changed.remove(key);
        }
        partition.remove(
                hidden.stream().filter(key -> !shared.contains(key.id())).toList(), HIDDEN);
    }

    /** Returns the keys that the devices of some row can still reach. */
    private Set<String> keysOfRows(Partition partition) {
        return rows().filter(mayPass(partition))
                .flatMap(row -> Stream.ofNullable(partition.signature.per().keyOf(row)))
                .collect(Collectors.toSet());
    }

    /** The key keeps its windows, and a silence that expects it goes on. Other rules take it up at its next event. */
    private static void awaitOtherDevices(ClockedKey key) {
        for (RuleHandler<?> handler : key.partition.handlers()) {
            if (!(handler instanceof SilenceHandler silence
                    && silence.expectedKeys().contains(key.id()))) {
                handler.drop(key, HIDDEN);
                if (handler.rule().isRunning() && handler.tracks(key)) {
                    handler.retire(key);
                }
            }
        }
    }

    private static void stopAwaitingOtherDevices(ClockedKey key) {
        key.partition.handlers().stream()
                .filter(handler -> !handler.tracks(key))
                .forEach(handler -> handler.drop(key, ""));
    }

    /** A meter that returns to a key would otherwise bring it all that it has counted elsewhere. */
    private void forgetMovedCounters(Partition partition) {
        List<ClockedKey> counting = partition.keys().stream()
                .filter(key -> key.history() != null && key.history().hasCounters())
                .toList();
        if (counting.isEmpty()) {
            return;
        }
        Map<String, List<Event>> rows = rows().collect(Collectors.groupingBy(Event::source));
        Predicate<Event> mayPass = mayPass(partition);
        for (ClockedKey key : counting) {
            requireNonNull(key.history())
                    .forgetCounters(source ->
                            rows.getOrDefault(source, List.of()).stream().anyMatch(row -> hasLeft(row, key, mayPass)));
        }
    }

    private static boolean hasLeft(Event row, ClockedKey key, Predicate<Event> mayPass) {
        String id = key.partition.signature.per().keyOf(row);
        return (id != null && !id.equals(key.id())) || !mayPass.test(row);
    }

    /** Returns a test that a row fails only if its columns show that the filter hides all its device's events. */
    private Predicate<Event> mayPass(Partition partition) {
        return ExpectedRows.partOnRows(partition.filter, context.enrichment()::isColumn)
                .or(row -> partition.filterUsesHistory || partition.filterIsUnknownOn(row));
    }

    private Stream<Event> rows() {
        return context.enrichment().tables().stream().flatMap(context.enrichment()::samples);
    }

    private static boolean isNewTo(Partition partition, ClockedKey unfiltered) {
        Event last = unfiltered.lastEvent();
        ClockedKey known = partition.find(unfiltered.id());
        return last != null
                && partition.signature.matched().contains(last.type())
                && (known == null || known.newest(last.type(), event -> true) == null)
                && partition.passes(last, null);
    }

    private static boolean isHidden(ClockedKey key) {
        Partition partition = key.partition;
        return key.lastEvent() != null
                && key.members().findAny().isEmpty()
                && key.keptEvents().stream()
                        .map(KeptEvent::event)
                        .filter(event -> partition.signature.matched().contains(event.type()))
                        .noneMatch(event -> partition.passes(event, null));
    }
}
