package io.meerkat.engine.rulebook;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.alarm.AlarmHandler;
import io.meerkat.engine.alarm.AlarmState;
import io.meerkat.engine.alarm.ConditionHandler;
import io.meerkat.engine.alarm.SilenceHandler;
import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.dispatch.ClockedKey;
import io.meerkat.engine.dispatch.EventDispatcher;
import io.meerkat.engine.dispatch.KeyMigration;
import io.meerkat.engine.dispatch.Partition;
import io.meerkat.engine.dispatch.PartitionSignature;
import io.meerkat.engine.dispatch.Partitions;
import io.meerkat.engine.pattern.PatternHandler;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.rule.Troubles;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Signal;
import io.meerkat.messages.catalog.Catalog;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.RouteDefinition;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.model.enrichment.Enrichment;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules, models, tables and derived fields in force, with a handler for each rule. */
public final class Rulebook {
    /** The kinds that the engine keeps. None depends on one that follows it. */
    public static final List<Kind> KINDS =
            List.of(Kind.SITE, Kind.TABLE, Kind.DERIVED, Kind.MODEL, Kind.RULE, Kind.ROUTE);

    private final Catalog catalog = new Catalog();
    private final Map<String, RuleHandler<?>> handlers = new TreeMap<>();
    private final Map<String, RuleHandler<?>> own = new TreeMap<>();
    private final EvaluationContext context;
    private final Partitions partitions;
    private final EventDispatcher dispatcher;

    /** Whether the log has given a time yet. The silence of expected keys cannot be timed before it has. */
    private boolean started;

    public Rulebook(EvaluationContext context, Partitions partitions, EventDispatcher dispatcher) {
        this.context = context;
        this.partitions = partitions;
        this.dispatcher = dispatcher;
    }

    public Catalog catalog() {
        return catalog;
    }

    /** Returns the handlers of users' rules, in order of name. */
    public Collection<RuleHandler<?>> handlers() {
        return handlers.values();
    }

    /** Returns the handlers of users' rules, and then those of Meerkat's built-in rules. */
    public Stream<RuleHandler<?>> allHandlers() {
        return Stream.concat(handlers.values().stream(), own.values().stream());
    }

    public boolean isOwn(RuleHandler<?> handler) {
        return own.containsValue(handler);
    }

    public Optional<RuleHandler<?>> find(String rule) {
        return Optional.ofNullable(handlers.getOrDefault(rule, own.get(rule)));
    }

    /** Finds a rule. A built-in rule is put in force on first use, because most sites never need one. */
    public Optional<RuleHandler<?>> findOrOpenOwn(String rule) {
        return find(rule).or(() -> Optional.of(rule).filter(OwnAlarms::isRule).map(this::ownHandler));
    }

    RuleHandler<?> ownHandler(String name) {
        return own.computeIfAbsent(name, unused -> {
            int index = OwnAlarms.indexOf(name);
            return open(new Registered(OwnAlarms.RULES.get(index), 1, name, name), -1L - index, null);
        });
    }

    /** Starts timing the expected keys. It is called once the log has given a time. */
    public void start() {
        started = true;
        startExpectedKeys();
    }

    /** Starts timing those of all rules' expected keys that are not timed yet. */
    public void startExpectedKeys() {
        handlers.values().forEach(this::startExpectedKeys);
    }

    public void apply(LogRecord.DefinitionChange change) {
        if (change.kind() == Kind.SITE) {
            changeSite(change);
            return;
        }
        if (change.kind() == Kind.ROUTE) {
            new RouteChanges(context, this).apply(change);
            return;
        }
        Outcome outcome = KINDS.contains(change.kind()) ? catalog.apply(change) : new Outcome.Missing();
        if (outcome instanceof Outcome.Created created) {
            define(created.now());
        } else if (outcome instanceof Outcome.Changed changed) {
            define(changed.now());
        } else if (outcome instanceof Outcome.Deleted && Enrichment.KINDS.contains(change.kind())) {
            changeEnrichment();
        } else if (outcome instanceof Outcome.Deleted && change.kind() == Kind.MODEL) {
            context.thresholds().remove(change.name());
            context.normals().remove(change.name());
        } else if (outcome instanceof Outcome.Deleted) {
            RuleHandler<?> handler = requireNonNull(handlers.remove(change.name()));
            context.cancelActions(change.name(), null, Signal.Cancel.Reason.DELETED);
            dispatcher.forEachKey(handler, key -> handler.drop(key, "the rule was deleted"));
            partitions.remove(handler);
            Stream.of(Troubles.Kind.SUSPENDED, Troubles.Kind.UNKNOWN, Troubles.Kind.REFUSED, Troubles.Kind.SHEDDING)
                    .forEach(kind -> context.troubles().end(kind, change.name()));
            // The rule's state is gone, so bring the next measurement forward for any rules that wait for room.
            context.meter().grew(context.meter().limits().bytes() / 8);
        } else if (change.restated() != null
                && change.kind() == Kind.RULE
                && handlers.get(change.name()) instanceof AlarmHandler alarms) {
            // The log has lost its tail, perhaps with a mute that the sinks have heard of and that will never end.
            alarms.restateToSinks();
        }
    }

    /** Each definition that reads differently at the changed site is replaced, just as if it had been edited. */
    private void changeSite(LogRecord.DefinitionChange change) {
        Set<Registered> before = new HashSet<>(inForce());
        catalog.apply(change);
        context.setZone(catalog.calendar().zone());
        inForce().stream()
                .filter(entry -> entry.definition().kind() != Kind.SITE && !before.contains(entry))
                .forEach(this::define);
    }

    private List<Registered> inForce() {
        return KINDS.stream().flatMap(kind -> catalog.list(kind).stream()).toList();
    }

    /** Evaluates a condition rule's keys again on their last values, for as long as {@code mayContinue} allows. */
    public void reevaluate(RuleHandler<?> handler, BooleanSupplier mayContinue) {
        dispatcher.forEachKey(handler, key -> {
            if (handler instanceof ConditionHandler condition && handler.rule().isRunning()) {
                if (mayContinue.getAsBoolean()) {
                    condition.evaluateLastValues(key);
                } else {
                    handler.rule().setNeedsReevaluation(true);
                }
            }
        });
    }

    public void write(SnapshotWriter out) throws IOException {
        out.writeAll(inForce(), entry -> {
            out.writeValue(entry.definition().stored());
            out.writeInt(entry.version());
            out.writeText(entry.revision());
            out.writeText(entry.incarnation());
            if (entry.definition() instanceof RuleDefinition rule) {
                out.writeLong(requireNonNull(handlers.get(rule.name())).rule().createdOrdinal());
            }
        });
        for (RuleHandler<?> handler : handlers.values()) {
            handler.rule().write(out);
        }
        out.writeAll(own.values(), handler -> {
            out.writeText(handler.rule().name());
            handler.rule().write(out);
        });
    }

    /**
     * Reads the rules from a snapshot. Format 1 has only definitions here. Its rules track every key, so they get
     * ordinals below all others, including those of the built-in rules.
     */
    public void read(SnapshotReader in, int format, boolean timeHasBegun) throws IOException {
        started = timeHasBegun;
        in.readEach(() -> {
            Registered entry = catalog.restore(new Registered(
                    Definition.parseAccepted(in.readValue()), in.readInt(), in.readText(), in.readText()));
            if (entry.definition() instanceof RuleDefinition rule) {
                handlers.put(
                        rule.name(),
                        open(entry, format == 1 ? Integer.MIN_VALUE + handlers.size() : in.readLong(), null));
            } else if (Enrichment.KINDS.contains(entry.definition().kind())) {
                context.setEnrichment(catalog.enrichment());
            } else if (entry.definition() instanceof RouteDefinition route) {
                context.routes().define(route);
            } else if (entry.definition().kind() == Kind.MODEL) {
                defineModel(entry);
            }
        });
        context.setZone(catalog.calendar().zone());
        if (format > 1) {
            for (RuleHandler<?> handler : handlers.values()) {
                handler.rule().read(in);
            }
            in.readEach(() -> ownHandler(in.readText()).rule().read(in));
        }
    }

    private void changeEnrichment() {
        new EnrichmentChange(context, this, partitions, dispatcher).apply(catalog.enrichment());
    }

    private void defineModel(Registered model) {
        context.thresholds().define(model);
        context.normals().define((ModelDefinition) model.definition());
    }

    private void define(Registered registered) {
        if (Enrichment.KINDS.contains(registered.definition().kind())) {
            changeEnrichment();
            return;
        }
        context.meter().grew(SizeEstimates.ofDefinition(registered.definition()));
        if (registered.definition() instanceof RouteDefinition route) {
            new RouteChanges(context, this).define(route);
            return;
        }
        if (!(registered.definition() instanceof RuleDefinition definition)) {
            defineModel(registered);
            return;
        }
        RuleHandler<?> before = handlers.get(definition.name());
        RuleHandler<?> next =
                before == null ? open(registered, context.nextOrdinal(), null) : replace(before, registered);
        handlers.put(definition.name(), next);
        startExpectedKeys(next);
        if (before != null) {
            reevaluate(next, () -> true);
        }
    }

    private RuleHandler<?> replace(RuleHandler<?> before, Registered registered) {
        Rule old = before.rule();
        RuleDefinition definition = (RuleDefinition) registered.definition();
        if (old.definition().enabled() && !definition.enabled()) {
            context.cancelActions(old.name(), null, Signal.Cancel.Reason.DISABLED);
        }
        Partition from = partitions.of(before);
        if (from.handlers().size() == 1
                && !from.signature().equals(PartitionSignature.of(definition, context.isLive()))) {
            List.copyOf(from.keys()).forEach(key -> dispatcher.release(key, key.buffered()));
        }
        Optional<String> reset = old.definition()
                .whyStateIsLost(definition)
                .or(() -> Optional.of("the rule had been suspended").filter(unused -> !old.isRunning()));
        List<String> retired = from.keys().stream()
                .filter(key -> reset.isPresent() && before.state(key) != null && !before.tracks(key))
                .map(Key::id)
                .toList();
        reset.ifPresent(reason -> dispatcher.forEachKey(before, key -> before.drop(key, reason)));
        context.troubles().end(Troubles.Kind.SUSPENDED, old.name());

        RuleHandler<?> next = open(registered, old.createdOrdinal(), before);
        Partition to = partitions.of(next);
        if (reset.isEmpty()) {
            KeyMigration.move(before, from, next, to);
            if (!from.equals(to)) {
                dispatcher.forEachKey(before, key -> before.drop(key, "the rule's filter now hides the key"));
            }
        }
        partitions.remove(before);
        retired.stream()
                .filter(id -> from.signature().per().equals(to.signature().per()))
                .map(to::ensureKey)
                .forEach(next::retire);
        if (next instanceof SilenceHandler silence && next.rule().isRunning()) {
            resume(silence, reset.isPresent() ? null : (SilenceHandler) before);
        }
        return next;
    }

    /**
     * Resumes a changed silence rule. {@code before} is null if its state was lost, and each key's silence then counts
     * from now.
     */
    private void resume(SilenceHandler next, @Nullable SilenceHandler before) {
        Set<String> dropped = new HashSet<>(before == null ? List.of() : before.expectedKeys());
        next.expectedKeys().forEach(dropped::remove);
        dispatcher.forEachKey(next, key -> {
            if (before == null && next.tracks(key)) {
                next.startFromNow(key);
            } else if (dropped.contains(key.id())
                    && key.lastOrdinal() < next.rule().createdOrdinal()) {
                // A key that was only ever expected would otherwise stay silent, and alarmed, for ever.
                next.drop(key, "the key was retired");
            }
        });
    }

    private RuleHandler<?> open(Registered registered, long createdOrdinal, @Nullable RuleHandler<?> before) {
        RuleDefinition definition = (RuleDefinition) registered.definition();
        Partition partition = partitions.open(definition, before == null ? null : partitions.of(before));
        Rule rule =
                new Rule(registered, createdOrdinal, context, partition.plan(), before == null ? null : before.rule());
        RuleForm form = definition.form();
        RuleHandler<?> handler = form instanceof RuleForm.Pattern pattern
                ? new PatternHandler(rule, pattern, partition.keys())
                : form instanceof RuleForm.Condition condition
                        ? new ConditionHandler(rule, condition)
                        : new SilenceHandler(rule, (RuleForm.Silence) form);
        partitions.add(handler, partition);
        return handler;
    }

    /**
     * Starts timing a silence rule's expected keys. They cannot be shed, so a rule that names too many is suspended.
     */
    void startExpectedKeys(SilenceHandler handler, List<String> added) {
        if (started && !added.isEmpty()) {
            long keys = RuleHandler.only(SilenceHandler.class, handlers())
                    .filter(other -> other.rule().isRunning())
                    .mapToLong(other -> other.expectedKeys().size())
                    .sum();
            if (handler.rule().isRunning()
                    && context.sharding().watchesUnheardKeys()
                    && keys * (ClockedKey.BYTES + AlarmState.BYTES)
                            > context.meter().limits().bytes() / 2) {
                partitions.of(handler).suspend(handler, "expected keys would take more than half of the site's budget");
            }
            dispatcher.startExpectedKeys(handler, added);
        }
    }

    private void startExpectedKeys(RuleHandler<?> handler) {
        if (handler instanceof SilenceHandler silence) {
            startExpectedKeys(silence, silence.expectedKeys());
        }
    }
}
