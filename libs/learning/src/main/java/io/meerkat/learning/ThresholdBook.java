package io.meerkat.learning;

import io.meerkat.learning.KeyThresholds.Version;
import io.meerkat.learning.ThresholdChanges.Change;
import io.meerkat.learning.ThresholdVersion.Origin;
import io.meerkat.messages.LogRecord.ModelCommand;
import io.meerkat.messages.LogRecord.ModelCommand.Target;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.ModelDefinition;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which of a model's thresholds are in force, and which have been: a pin, or else what was put in from outside, or else
 * what was learned. Equal calls in equal order give equal results. Not thread-safe.
 */
public final class ThresholdBook {
    static final int MOST_VERSIONS = 400;
    private static final int FEWEST_VERSIONS = 10;

    /** Shared evenly among the keys and contexts. */
    private static final int VERSION_BUDGET = 500_000;

    /** Commands can name keys that no reading has, so the learner's limit does not cover them. */
    private static final int MOST_STANDINGS = 500_000;

    private static final int FIRST_SWEEP = 1_000;

    private final ThresholdTable standings = new ThresholdTable();
    private final Learner learner;
    private ModelDefinition model;

    private int nextSweep = FIRST_SWEEP;

    public ThresholdBook(Learner learner) {
        this.learner = learner;
        model = learner.model();
    }

    /** Takes what the learner's fits leave in force, and gives the versions that follow. */
    public List<ThresholdVersion> fitted(List<Fit> fits) {
        if (fits.isEmpty()) {
            return List.of();
        }
        List<ThresholdVersion> versions = new ArrayList<>();
        var changes = new ThresholdChanges(learner, standings);
        for (Fit fit : fits) {
            var change = new Change(fit.key(), fit.context(), changes.inOrder(fit.inForce()));
            offer(change, Origin.LEARNED, fit.time(), fit.reason(), versions);
        }
        sweep(fits.get(0).time());
        return versions;
    }

    /**
     * Gives the versions that follow from a command.
     *
     * @throws BadInputException if any of its targets is refused; then nothing has changed
     */
    public List<ThresholdVersion> obey(ModelCommand command) {
        return obey(command, objection -> {});
    }

    /** Also says where and why a message is passed over, if it is not the latest word and would have changed something. */
    public List<ThresholdVersion> obey(ModelCommand command, Consumer<String> objections) {
        if (command.verb() == ModelCommand.Verb.FIT) {
            Set<String> keys = command.targets().stream().map(Target::key).collect(Collectors.toSet());
            return fitted(keys.isEmpty() ? learner.fitAll() : learner.fit(keys::contains, "history was given"));
        }
        Origin origin = command.verb() == ModelCommand.Verb.SET ? Origin.OUTSIDE : Origin.PINNED;
        List<Change> changes = new ThresholdChanges(learner, standings).of(command);
        long added = changes.stream()
                .filter(change ->
                        needsStanding(change, origin) && standings.find(change.key(), change.context()) == null)
                .count();
        if (added > 0 && standings.size() + added > MOST_STANDINGS) {
            throw new BadInputException("a model has thresholds for at most " + MOST_STANDINGS + " keys and contexts");
        }
        List<ThresholdVersion> versions = new ArrayList<>();
        for (Change change : changes) {
            if (origin == Origin.PINNED || takesPrecedence(change, command, objections, versions)) {
                String reason = reason(origin, change) + (command.note() == null ? "" : ": " + command.note());
                offer(change, origin, command.time(), reason, versions);
            }
        }
        return versions;
    }

    /** Carries on under a definition that measures the same. A context that is gone is gone with its pins and history. */
    public List<ThresholdVersion> redefine(ModelDefinition next) {
        standings.removeIf(standing -> !model.sharesContextWith(next, standing.context));
        model = next;
        return fitted(learner.redefine(next));
    }

    /** The newest version, if there has been one. */
    public Optional<ThresholdVersion> current(String key, String context) {
        return Optional.ofNullable(standings.find(key, context)).flatMap(this::current);
    }

    /** The newest version of each key and context, in order of key. */
    public List<ThresholdVersion> current() {
        return standings.all().flatMap(standing -> current(standing).stream()).toList();
    }

    /** The newest version of each of one key's contexts. */
    public List<ThresholdVersion> current(String key) {
        return standings.of(key).flatMap(standing -> current(standing).stream()).toList();
    }

    /** The versions that are kept, newest first. */
    public List<ThresholdVersion> history(String key, String context) {
        List<ThresholdVersion> history = new ArrayList<>();
        KeyThresholds standing = standings.find(key, context);
        if (standing != null) {
            standing.versions().forEach(version -> history.add(show(standing, version)));
        }
        Collections.reverse(history);
        return history;
    }

    private static String reason(Origin origin, Change change) {
        Version restored = change.restored();
        if (restored != null) {
            return "rolled back to version " + restored.number();
        }
        if (change.values().length > 0) {
            return origin == Origin.PINNED ? "pinned" : "put in from outside";
        }
        return origin == Origin.PINNED ? "unpinned" : "the outside thresholds were taken out";
    }

    private boolean takesPrecedence(
            Change change, ModelCommand command, Consumer<String> objections, List<ThresholdVersion> versions) {
        KeyThresholds standing = standingFor(change, command.time(), versions);
        Optional<String> objection = standing.precedence.objection(change, command);
        if (objection.isEmpty()) {
            standing.precedence = standing.precedence.after(change, command);
        } else if (!Arrays.equals(standing.offered(Origin.OUTSIDE), change.values())) {
            objections.accept("key '" + model.per().display(change.key()) + "' in context '" + change.context() + "': "
                    + objection.get());
        }
        return objection.isEmpty();
    }

    private void offer(Change change, Origin origin, long time, String reason, List<ThresholdVersion> versions) {
        if (needsStanding(change, origin) || standings.find(change.key(), change.context()) != null) {
            KeyThresholds standing = standingFor(change, time, versions);
            note(standing, standing.offer(origin, change.values(), time, reason, change.restored()), versions);
        }
    }

    /** Taking outside thresholds out is a decision to remember, even where there were none. */
    private static boolean needsStanding(Change change, Origin origin) {
        return change.values().length > 0 || origin == Origin.OUTSIDE;
    }

    /** A value of {@code contextBy} that is new starts with what was decided for every value. */
    private KeyThresholds standingFor(Change change, long time, List<ThresholdVersion> versions) {
        KeyThresholds standing = standings.find(change.key(), change.context());
        if (standing == null) {
            KeyThresholds cover = standings.coverOf(change.key(), change.context());
            standing = new KeyThresholds(change.key(), change.context());
            standings.add(standing);
            note(standing, cover == null ? null : standing.inherit(cover, time), versions);
        }
        return standing;
    }

    private void note(KeyThresholds standing, @Nullable Version version, List<ThresholdVersion> versions) {
        if (version != null) {
            standing.keepNewest(Math.max(FEWEST_VERSIONS, Math.min(MOST_VERSIONS, VERSION_BUDGET / standings.size())));
            versions.add(show(standing, version));
        }
    }

    /** Forgets what the learner has forgotten, each time that the book has doubled, so that passing keys cannot fill it. */
    private void sweep(long time) {
        if (standings.size() >= nextSweep) {
            standings.removeIf(standing -> standing.inForce().length == 0
                    && standing.precedence.decidedAt() < time - model.history().toMillis()
                    && !learner.contextsOf(standing.key).contains(standing.context));
            nextSweep = Math.max(FIRST_SWEEP, 2 * standings.size());
        }
    }

    private Optional<ThresholdVersion> current(KeyThresholds standing) {
        return Optional.ofNullable(standing.current()).map(version -> show(standing, version));
    }

    private ThresholdVersion show(KeyThresholds standing, Version version) {
        List<String> features = model.featureNames();
        Map<String, Double> thresholds = new LinkedHashMap<>();
        for (int feature = 0; feature < version.values().length; feature++) {
            thresholds.put(features.get(feature), version.values()[feature]);
        }
        return new ThresholdVersion(
                model.name(),
                standing.key,
                model.per().display(standing.key),
                standing.context,
                version.number(),
                version.time(),
                version.origin(),
                Collections.unmodifiableMap(thresholds),
                version.reason());
    }

    /** Writes the learner too, whose format number covers both. */
    public void writeTo(DataOutputStream out) throws IOException {
        learner.writeTo(out);
        out.writeInt(nextSweep);
        out.writeInt(standings.size());
        for (KeyThresholds standing : standings.all().toList()) {
            standing.writeTo(out);
        }
    }

    public static ThresholdBook readFrom(ModelDefinition model, DataInputStream in) throws IOException {
        var book = new ThresholdBook(Learner.readFrom(model, in));
        book.nextSweep = in.readInt();
        for (int left = in.readInt(); left > 0; left--) {
            book.standings.add(KeyThresholds.readFrom(in));
        }
        return book;
    }

    public Learner learner() {
        return learner;
    }
}
