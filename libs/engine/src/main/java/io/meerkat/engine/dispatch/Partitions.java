package io.meerkat.engine.dispatch;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.keys.KeyTable;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.event.KeyFields;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules' handlers, grouped into partitions, and the routes that lead to them. */
public final class Partitions {
    final Timers timers = new Timers();
    final BlindRules blindRules;

    private final EvaluationContext context;
    private final KeyTable sources = new KeyTable();
    private final Map<KeyFields, KeyTable> tables = new HashMap<>(Map.of(KeyFields.SOURCE, sources));
    private final Map<String, Partition> byName = new TreeMap<>();
    private final Map<Long, RuleHandler<?>> byOrdinal = new TreeMap<>();
    private final Map<RuleHandler<?>, Partition> byHandler = new HashMap<>();

    /** The routes by event type. They are built on first use after a change. */
    private @Nullable Map<String, Route> routes;

    public Partitions(EvaluationContext context) {
        this.context = context;
        this.blindRules = new BlindRules(context);
    }

    /** Returns the key table of {@code per: [source]}. */
    public KeyTable sources() {
        return sources;
    }

    /** Returns the partitions in an order that does not depend on when they were created. */
    public List<Partition> all() {
        return List.copyOf(byName.values());
    }

    public Partition of(RuleHandler<?> handler) {
        return requireNonNull(byHandler.get(handler));
    }

    /**
     * Returns the unfiltered partitions that see what a rule's filter hides, one for each type. It is empty with no
     * filter.
     */
    public List<Partition> beforeFilter(RuleDefinition rule) {
        return unfiltered(rule)
                .map(signature -> requireNonNull(byName.get(signature.name())))
                .toList();
    }

    /**
     * Finds or creates a rule's partition. A new one starts with the last values that other partitions have.
     * {@code from} is the partition of the rule's previous version, if there is one.
     */
    public Partition open(RuleDefinition rule, @Nullable Partition from) {
        unfiltered(rule).forEach(signature -> open(signature, from, partition -> partition.filteredRules++));
        return open(PartitionSignature.of(rule, context.isLive()), from, partition -> partition.updatePlan(rule, 1));
    }

    public void add(RuleHandler<?> handler, Partition partition) {
        RuleDefinition rule = handler.rule().definition();
        partition.add(handler);
        byHandler.put(handler, partition);
        byOrdinal.put(handler.rule().createdOrdinal(), handler);
        for (Partition unfiltered : rule.enabled() ? beforeFilter(rule) : List.<Partition>of()) {
            missingIn(unfiltered)
                    .register(
                            Stream.of(requireNonNull(rule.filter())),
                            handler.rule().counts(),
                            Set.of());
            unfiltered.invalidateIndexes();
        }
    }

    /** Removes a handler that has no state left. The handler of the rule's next version may already have been added. */
    public void remove(RuleHandler<?> handler) {
        RuleDefinition rule = handler.rule().definition();
        Partition partition = requireNonNull(byHandler.remove(handler));
        byOrdinal.remove(handler.rule().createdOrdinal(), handler);
        partition.remove(handler);
        for (Partition unfiltered : beforeFilter(rule)) {
            unfiltered.filteredRules--;
            missingIn(unfiltered).unregister(Stream.ofNullable(rule.enabled() ? rule.filter() : null));
            unfiltered.invalidateIndexes();
            closeIfUnused(unfiltered);
        }
        closeIfUnused(partition);
        partition.updatePlan(rule, -1);
    }

    Collection<RuleHandler<?>> handlers() {
        return byOrdinal.values();
    }

    @Nullable
    RuleHandler<?> handlerCreatedAt(long createdOrdinal) {
        return byOrdinal.get(createdOrdinal);
    }

    @Nullable
    Route route(String type) {
        if (routes == null) {
            routes = findRoutes();
        }
        return routes.get(type);
    }

    private Partition open(PartitionSignature signature, @Nullable Partition from, Consumer<Partition> join) {
        String name = signature.name();
        Partition known = byName.get(name);
        Partition partition = known != null
                ? known
                : new Partition(
                        signature,
                        tables.computeIfAbsent(signature.per(), unused -> new KeyTable()),
                        context,
                        timers,
                        blindRules);
        join.accept(partition);
        if (known == null) {
            KeyMigration.seed(partition, from, byName.values());
            byName.put(name, partition);
            routes = null;
        }
        return partition;
    }

    private void closeIfUnused(Partition partition) {
        if (partition.handlers().isEmpty() && partition.filteredRules == 0) {
            partition.remove(partition.keys(), "");
            byName.remove(partition.signature.name());
            KeyFields per = partition.signature.per();
            if (!partition.perSource
                    && byName.values().stream()
                            .noneMatch(other -> other.signature.per().equals(per))) {
                tables.remove(per);
            }
            routes = null;
        }
    }

    private Map<String, Route> findRoutes() {
        Map<String, List<Partition>> seeing = new HashMap<>();
        for (Partition partition : byName.values()) {
            for (String type : partition.signature.seen()) {
                seeing.computeIfAbsent(type, unused -> new ArrayList<>()).add(partition);
            }
        }
        Map<String, Route> built = new HashMap<>();
        seeing.forEach((type, partitions) -> built.put(type, new Route(type, partitions)));
        return built;
    }

    private static MissingFields missingIn(Partition unfiltered) {
        return requireNonNull(unfiltered.matcher(unfiltered.signature.matched().get(0))).missing;
    }

    private static Stream<PartitionSignature> unfiltered(RuleDefinition rule) {
        return rule.filter() == null
                ? Stream.empty()
                : rule.form().types().stream().map(type -> PartitionSignature.unfiltered(type, rule.per()));
    }
}
