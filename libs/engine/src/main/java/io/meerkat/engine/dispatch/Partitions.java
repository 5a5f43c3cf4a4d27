package io.meerkat.engine.dispatch;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.rule.Handler;
import io.meerkat.engine.store.LastLookup;
import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The enabled rules' handlers, grouped into partitions, and the routes that lead to them. */
final class Partitions {
    /** How many partitions one shape may have, since each costs every event a lookup. */
    private static final int MOST_COHORTS = 8;

    private final Timers timers;
    private final boolean holdsEvents;
    private final Map<Shape, NavigableMap<Integer, Partition>> byShape = new HashMap<>();
    private final Map<String, Integer> restoredCohorts = new HashMap<>();
    private final Map<String, Partition> byRule = new TreeMap<>();

    /** Built on first use after a change, so that registering many rules does not index them many times. */
    private @Nullable Map<String, Route> routes;

    private @Nullable Map<String, Route> narrowed;

    private final LastLookup<Route> lastRoute = new LastLookup<>(this::findRoute);

    Partitions(Timers timers, boolean holdsEvents) {
        this.timers = timers;
        this.holdsEvents = holdsEvents;
    }

    /** In order of their first rule's name, which does not depend on how they came to be. */
    List<Partition> all() {
        return byRule.values().stream().distinct().toList();
    }

    Partition of(Handler<?> handler) {
        return requireNonNull(byRule.get(handler.rule().name()));
    }

    @Nullable
    Route route(String type) {
        return lastRoute.get(type);
    }

    private @Nullable Route findRoute(String type) {
        if (routes == null) {
            routes = routesTo(partition -> partition.handlers.values());
        }
        return routes.get(type);
    }

    /** The route without the rules that are throttled. */
    @Nullable
    Route openRoute(String type) {
        return narrowed == null ? route(type) : narrowed.get(type);
    }

    /** Takes account of a change in which rules are throttled. */
    void narrow(boolean anyThrottled) {
        narrowed = anyThrottled ? routesTo(partition -> partition.open) : null;
    }

    Shape shapeOf(Handler<?> handler) {
        return Shape.of(handler.rule().definition(), holdsEvents);
    }

    /** {@code before} is where the rule's last version is, if its state is to be kept. */
    Partition add(Handler<?> handler, @Nullable Partition before) {
        Shape shape = shapeOf(handler);
        NavigableMap<Integer, Partition> cohorts = byShape.computeIfAbsent(shape, unused -> new TreeMap<>());
        Integer restored = restoredCohorts.remove(handler.rule().name());
        int cohort = restored != null
                ? restored
                : before != null && before.shape.equals(shape) ? before.cohort : cohortToJoin(cohorts);
        Partition partition = cohorts.computeIfAbsent(cohort, unused -> new Partition(shape, cohort, handler, timers));
        partition.add(handler);
        byRule.put(handler.rule().name(), partition);
        reroute(partition);
        return partition;
    }

    /** Takes out a handler that has no state left. Its successor may already have been added. */
    void remove(Partition partition, Handler<?> handler) {
        partition.free(handler);
        if (!partition.handlers.containsKey(handler.rule().name())) {
            byRule.remove(handler.rule().name(), partition);
        }
        if (partition.handlers.isEmpty()) {
            List.copyOf(partition.keys.values()).forEach(partition::remove);
            requireNonNull(byShape.get(partition.shape)).remove(partition.cohort);
            byShape.remove(partition.shape, Collections.emptyNavigableMap());
        }
        reroute(partition);
    }

    void writeLayout(SnapshotWriter out) throws IOException {
        out.writeAll(byRule.entrySet(), rule -> {
            out.writeText(rule.getKey());
            out.writeInt(rule.getValue().cohort);
        });
    }

    void readLayout(SnapshotReader in) throws IOException {
        in.readEach(() -> restoredCohorts.put(in.readText(), in.readInt()));
    }

    private void reroute(Partition changed) {
        routes = null;
        lastRoute.forget();
        if (narrowed != null) {
            changed.reopen();
            narrow(true);
        }
    }

    private Map<String, Route> routesTo(Function<Partition, Collection<Handler<?>>> handlers) {
        Map<String, List<Partition>> seeing = new HashMap<>();
        for (Partition partition : all()) {
            for (String type : handlers.apply(partition).isEmpty() ? Set.<String>of() : partition.shape.seen()) {
                seeing.computeIfAbsent(type, unused -> new ArrayList<>()).add(partition);
            }
        }
        Map<String, Route> built = new HashMap<>();
        seeing.forEach((type, partitions) -> built.put(type, new Route(type, partitions, handlers)));
        return built;
    }

    /** A new rule's keys start with no clock, so it joins others only if they have seen nothing yet, or if it must. */
    private static int cohortToJoin(NavigableMap<Integer, Partition> cohorts) {
        if (cohorts.isEmpty()) {
            return 0;
        }
        Partition newest = cohorts.lastEntry().getValue();
        return newest.keys.isEmpty() || cohorts.size() >= MOST_COHORTS ? newest.cohort : newest.cohort + 1;
    }
}
