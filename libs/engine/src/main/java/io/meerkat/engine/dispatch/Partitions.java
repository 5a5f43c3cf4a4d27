package io.meerkat.engine.dispatch;

import io.meerkat.engine.rule.Handler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The enabled rules' handlers, grouped into partitions, and the routes that lead to them. */
final class Partitions {
    private final Timers timers;
    private final boolean holdsEvents;
    private final Map<Partition.Shape, Partition> byShape = new HashMap<>();
    private final Map<String, Partition> byRule = new TreeMap<>();

    /** Built on first use after a change, so that registering many rules does not index them many times. */
    private @Nullable Map<String, Route> routes;

    Partitions(Timers timers, boolean holdsEvents) {
        this.timers = timers;
        this.holdsEvents = holdsEvents;
    }

    /** In order of their first rule's name, which does not depend on how they came to be. */
    List<Partition> all() {
        return byRule.values().stream().distinct().toList();
    }

    @Nullable
    Partition of(String rule) {
        return byRule.get(rule);
    }

    @Nullable
    Route route(String type) {
        if (routes == null) {
            Map<String, List<Partition>> seeing = new HashMap<>();
            for (Partition partition : all()) {
                partition
                        .shape
                        .seen()
                        .forEach(each -> seeing.computeIfAbsent(each, unused -> new ArrayList<>())
                                .add(partition));
            }
            Map<String, Route> built = new HashMap<>();
            seeing.forEach((each, partitions) -> built.put(each, new Route(each, partitions)));
            routes = built;
        }
        return routes.get(type);
    }

    Partition.Shape shapeOf(Handler<?> handler) {
        return Partition.Shape.of(handler.rule().definition(), holdsEvents);
    }

    Partition add(Handler<?> handler) {
        Partition partition =
                byShape.computeIfAbsent(shapeOf(handler), shape -> new Partition(shape, handler.rule(), timers));
        partition.add(handler);
        byRule.put(handler.rule().name(), partition);
        routes = null;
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
            byShape.remove(partition.shape);
        }
        routes = null;
    }
}
