package io.meerkat.decider.checks;

import io.meerkat.decider.deciding.ChangeReport;
import io.meerkat.decider.deciding.Decider;
import io.meerkat.decider.retained.Turns;
import io.meerkat.engine.ChangeEffects;
import io.meerkat.engine.Engine;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.catalog.Catalog;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.messages.catalog.StateLoss;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.DefinitionId;
import io.meerkat.model.definition.Dependencies;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.service.definitions.RegisteredDefinition.StateChange;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Says what writes and deletions would do, by making them in a copy of the engine. There is one copy at a time. */
@Component
public final class DryRuns {
    /** The engine has no state for the other kinds. */
    private static final Set<Kind> IN_ENGINE = EnumSet.complementOf(EnumSet.of(Kind.INPUT, Kind.ACTION, Kind.SINK));

    /** The kinds that a change may depend on or affect. */
    static final Set<Kind> IN_CATALOG = EnumSet.complementOf(EnumSet.of(Kind.INPUT, Kind.SINK));

    /**
     * What the changes would do if they were made now.
     *
     * @param changes one for each that was asked about, in order
     * @param broken what other definitions need, and would no longer have
     * @param warnings all that somebody should agree to first, in words. If there are none, the changes are harmless.
     */
    public record DryRun(List<TriedChange> changes, List<String> broken, List<String> warnings) {}

    /**
     * What one change would do.
     *
     * @param kind of its definition
     * @param name of its definition
     * @param change as the answer to the write would have it. It is left out where there is no state to change.
     */
    public record TriedChange(
            String kind, String name, @Nullable StateChange change) {}

    private final Definitions definitions;
    private final Decider decider;
    private final Turns turns = new Turns(1, "other dry runs are under way; try again");

    DryRuns(Definitions definitions, Decider decider) {
        this.definitions = definitions;
        this.decider = decider;
    }

    public DryRun of(List<DefinitionChange> changes) throws InterruptedException {
        try (Turns.Turn unused = turns.take()) {
            definitions.follower().awaitLatest(Decider.READ_PATIENCE);
            return tryOut(changes);
        }
    }

    private DryRun tryOut(List<DefinitionChange> changes) {
        Catalog catalog = definitions.copyOf(IN_CATALOG);
        List<Definition> before = catalog.definitions();
        Engine copy = changes.stream().anyMatch(change -> canActAtOnce(change, catalog))
                ? decider.copyOfEngine().orElse(null)
                : Engine.live();
        List<TriedChange> tried = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        for (DefinitionChange change : changes) {
            var id = new DefinitionId(change.kind(), change.name());
            Outcome outcome = catalog.apply(change);
            if (outcome instanceof Outcome.Refused refused) {
                throw new BadInputException(id + ": " + refused.problem().describe());
            }
            StateChange state = null;
            boolean matters = true;
            if (IN_ENGINE.contains(change.kind()) && !(outcome instanceof Outcome.Missing)) {
                ChangeEffects effects = copy == null ? null : ChangeEffects.apply(copy, change, decision -> {});
                var report = new ChangeReport(outcome, effects, catalog.list(Kind.MODEL), false);
                state = report.toStateChange();
                matters = report.matters();
            } else if (!IN_ENGINE.contains(change.kind()) && change.document() == null) {
                state = StateLoss.ofDeleting(change.kind(), "would be")
                        .map(loss -> new StateChange(loss, "reset"))
                        .orElse(null);
            }
            if (state != null && matters) {
                warnings.add(id + ": " + state.detail());
            }
            tried.add(new TriedChange(change.kind().spelling(), change.name(), state));
        }
        List<String> broken = Dependencies.broken(before, catalog.definitions());
        broken.forEach(need -> warnings.add(need + ", which would be gone"));
        return new DryRun(tried, broken, warnings);
    }

    /** A model only changes what later events meet, and so does a new rule. They need no copy of the state. */
    private static boolean canActAtOnce(DefinitionChange change, Catalog catalog) {
        return IN_ENGINE.contains(change.kind())
                && change.kind() != Kind.MODEL
                && (change.kind() != Kind.RULE
                        || catalog.find(Kind.RULE, change.name()).isPresent());
    }
}
