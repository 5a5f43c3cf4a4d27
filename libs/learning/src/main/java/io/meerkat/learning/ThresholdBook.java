package io.meerkat.learning;

import io.meerkat.learning.KeyThresholds.Version;
import io.meerkat.learning.ThresholdChanges.ThresholdChange;
import io.meerkat.learning.ThresholdVersion.Origin;
import io.meerkat.messages.LogRecord.ModelCommand;
import io.meerkat.messages.LogRecord.ModelCommand.Target;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.ModelChange;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.ModelDefinition.Context;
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
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a model's thresholds are in force, and keeps their earlier versions. Pinned thresholds win over
 * those put in from outside, which win over learned ones. Equal calls in equal order give equal results. It is not
 * thread-safe.
 */
public final class ThresholdBook {
    /** How the refusal of a command starts if it would replace a pin that its sender has not seen. */
    public static final String NEWER_PIN = "there is a newer pin";

    static final int MAX_VERSIONS = 400;
    private static final int MIN_VERSIONS = 10;

    /** This many versions are shared evenly among the keys and contexts. */
    private static final int VERSION_BUDGET = 500_000;

    /** The book has a limit of its own, because commands can name keys that the learner has never seen. */
    private static final int MAX_ENTRIES = 500_000;

    private static final int FIRST_SWEEP = 1_000;

    private final ThresholdTable table = new ThresholdTable();
    private final Learner learner;

    private int nextSweep = FIRST_SWEEP;

    /** The model's own definition while {@link #followFirstRelease} has replaced it, and otherwise null. */
    private @Nullable ModelDefinition setAside;

    public ThresholdBook(Learner learner) {
        this.learner = learner;
    }

    /**
     * Records the thresholds that the learner's fits leave in force, and returns the new versions.
     *
     * @param wall dates them, since their keys' clocks may be years behind; empty while the site's time is not known
     */
    public List<ThresholdVersion> fitted(List<Fit> fits, OptionalLong wall) {
        if (fits.isEmpty()) {
            return List.of();
        }
        List<ThresholdVersion> versions = new ArrayList<>();
        var changes = new ThresholdChanges(learner, table);
        for (Fit fit : fits) {
            var change = new ThresholdChange(fit.key(), fit.context(), changes.inOrder(fit.inForce()));
            offer(
                    change,
                    Origin.LEARNED,
                    setAside != null ? fit.time() : wall.orElse(fit.time()),
                    fit.reason(),
                    versions);
        }
        sweep(fits.get(0).time());
        return versions;
    }

    /**
     * Applies a command, and returns the new versions.
     *
     * @throws BadInputException if any of its targets is refused; then nothing has changed
     */
    public List<ThresholdVersion> apply(ModelCommand command) {
        return apply(command, whyIgnored -> {});
    }

    /** Applies a command, and tells {@code ignored} of each change that is ignored because a newer decision exists. */
    public List<ThresholdVersion> apply(ModelCommand command, Consumer<String> ignored) {
        if (command.verb() == ModelCommand.Verb.FIT) {
            Set<String> keys = command.targets().stream().map(Target::key).collect(Collectors.toSet());
            return fitted(
                    keys.isEmpty() ? learner.fitAll() : learner.fit(keys::contains, "history was given"),
                    OptionalLong.of(command.time()));
        }
        Origin origin = command.verb() == ModelCommand.Verb.SET ? Origin.OUTSIDE : Origin.PINNED;
        List<ThresholdChange> changes = new ThresholdChanges(learner, table).of(command);
        long added = changes.stream()
                .filter(change -> needsEntry(change, origin) && table.find(change.key(), change.context()) == null)
                .count();
        if (added > 0 && table.size() + added > MAX_ENTRIES) {
            throw new BadInputException("a model has thresholds for at most " + MAX_ENTRIES + " keys and contexts");
        }
        List<ThresholdVersion> versions = new ArrayList<>();
        for (ThresholdChange change : changes) {
            if (origin == Origin.PINNED || takesPrecedence(change, command, ignored, versions)) {
                String reason = reason(origin, change) + (command.note() == null ? "" : ": " + command.note());
                offer(change, origin, command.time(), reason, versions);
            }
        }
        return versions;
    }

    /** Goes on under a definition that {@link ModelChange#keepsSamples keeps the samples}. Pins and versions follow their contexts. */
    public List<ThresholdVersion> redefine(ModelDefinition next, OptionalLong wall) {
        var change = new ModelChange(learner.model(), next);
        List<KeyThresholds> before = table.all().toList();
        table.removeIf(entry -> true);
        int[] sources = change.featureSources();
        for (KeyThresholds entry : before) {
            change.contexts(entry.context)
                    .forEach(context -> table.add(entry.movedTo(change.key(entry.key), context, sources)));
        }
        setAside = setAside == null ? null : next;
        List<Fit> fits = learner.redefine(setAside == null ? next : byThePaper(next));
        List<ThresholdVersion> versions = new ArrayList<>();
        if (next.contextBy() != null && !change.keepsContextBy()) {
            table.all().toList().forEach(period -> extendToEveryValue(period, versions));
        }
        versions.addAll(fitted(fits, wall));
        return versions;
    }

    /**
     * Makes the book fit and date versions as release 0.1.0 did, or stop doing so. That release's journal holds readings
     * and commands but not their results, so only its method leads to the versions that its pins and rollbacks refer to.
     */
    public void followFirstRelease(boolean follow) {
        if (follow && setAside == null) {
            setAside = learner.model();
            learner.adopt(byThePaper(setAside));
        } else if (!follow && setAside != null) {
            learner.adopt(setAside);
            setAside = null;
        }
    }

    private static ModelDefinition byThePaper(ModelDefinition model) {
        Map<String, @Nullable Object> document = new LinkedHashMap<>(model.document());
        document.put("method", "paper");
        return (ModelDefinition) Definition.parseAccepted(document);
    }

    /** What was pinned or put in for a period held for all its readings, and must go on doing so under a new {@code contextBy}. */
    private void extendToEveryValue(KeyThresholds period, List<ThresholdVersion> versions) {
        Version current = period.current();
        for (Origin origin : List.of(Origin.OUTSIDE, Origin.PINNED)) {
            if (current != null && period.offered(origin).length > 0) {
                var change = new ThresholdChange(
                        period.key, Context.name(period.context, Context.ANY), period.offered(origin));
                offer(change, origin, current.time(), current.reason(), versions);
            }
        }
    }

    /** Returns the newest version of one key and context, if it has any. */
    public Optional<ThresholdVersion> current(String key, String context) {
        return Optional.ofNullable(table.find(key, context)).flatMap(this::current);
    }

    /** Returns what rules use in a context: its own thresholds, or else those for any value in its period. */
    Map<String, Double> inForce(String key, String context) {
        Map<String, Double> own =
                current(key, context).map(ThresholdVersion::thresholds).orElse(Map.of());
        String cover = Context.cover(context);
        return !own.isEmpty() || cover == null
                ? own
                : current(key, cover).map(ThresholdVersion::thresholds).orElse(own);
    }

    /** Returns the thresholds that a key and context would have of its own if it were not pinned. */
    public Map<String, Double> unpinned(String key, String context) {
        KeyThresholds entry = table.find(key, context);
        return byFeature(entry == null ? KeyThresholds.NONE : entry.unpinned());
    }

    /** Returns the newest version of each key and context, in order of key. */
    public List<ThresholdVersion> current() {
        return table.all().flatMap(entry -> current(entry).stream()).toList();
    }

    /** Returns the newest version of each context of one key. */
    public List<ThresholdVersion> current(String key) {
        return table.of(key).flatMap(entry -> current(entry).stream()).toList();
    }

    /** Returns the versions that are kept, newest first. */
    public List<ThresholdVersion> history(String key, String context) {
        List<ThresholdVersion> history = new ArrayList<>();
        KeyThresholds entry = table.find(key, context);
        if (entry != null) {
            entry.versions().forEach(version -> history.add(toPublic(entry, version)));
        }
        Collections.reverse(history);
        return history;
    }

    private static String reason(Origin origin, ThresholdChange change) {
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
            ThresholdChange change, ModelCommand command, Consumer<String> ignored, List<ThresholdVersion> versions) {
        KeyThresholds entry = entryFor(change, command.time(), versions);
        Optional<String> whyIgnored = entry.precedence.whyIgnored(change, command);
        if (whyIgnored.isEmpty()) {
            entry.precedence = entry.precedence.after(change, command);
        } else if (!Arrays.equals(entry.offered(Origin.OUTSIDE), change.values())) {
            ignored.accept("key '" + learner.model().per().display(change.key()) + "' in context '" + change.context()
                    + "': " + whyIgnored.get());
        }
        return whyIgnored.isEmpty();
    }

    private void offer(
            ThresholdChange change, Origin origin, long time, String reason, List<ThresholdVersion> versions) {
        if (needsEntry(change, origin) || table.find(change.key(), change.context()) != null) {
            KeyThresholds entry = entryFor(change, time, versions);
            addVersion(entry, entry.offer(origin, change.values(), time, reason, change.restored()), versions);
        }
    }

    /**
     * Returns whether a change needs an entry. Removing outside thresholds must be remembered, even if there were none.
     */
    private static boolean needsEntry(ThresholdChange change, Origin origin) {
        return change.values().length > 0 || origin == Origin.OUTSIDE;
    }

    /**
     * Finds or creates an entry. A new value of {@code contextBy} starts with what was decided for the wildcard
     * context.
     */
    private KeyThresholds entryFor(ThresholdChange change, long time, List<ThresholdVersion> versions) {
        KeyThresholds entry = table.find(change.key(), change.context());
        if (entry == null) {
            KeyThresholds wildcard = table.wildcardOf(change.key(), change.context());
            entry = new KeyThresholds(change.key(), change.context());
            table.add(entry);
            addVersion(entry, wildcard == null ? null : entry.inherit(wildcard, time), versions);
        }
        return entry;
    }

    private void addVersion(KeyThresholds entry, @Nullable Version version, List<ThresholdVersion> versions) {
        if (version != null) {
            entry.keepNewest(Math.max(MIN_VERSIONS, Math.min(MAX_VERSIONS, VERSION_BUDGET / table.size())));
            versions.add(toPublic(entry, version));
        }
    }

    /**
     * Removes the empty entries that the learner has forgotten, whenever the book has doubled, so that short-lived keys
     * cannot fill it.
     */
    private void sweep(long time) {
        if (table.size() >= nextSweep) {
            table.removeIf(entry -> entry.inForce().length == 0
                    && entry.precedence.decidedAt()
                            < time - learner.model().history().toMillis()
                    && !learner.contextsOf(entry.key).contains(entry.context));
            nextSweep = Math.max(FIRST_SWEEP, 2 * table.size());
        }
    }

    private Optional<ThresholdVersion> current(KeyThresholds entry) {
        return Optional.ofNullable(entry.current()).map(version -> toPublic(entry, version));
    }

    private Map<String, Double> byFeature(double[] values) {
        List<String> features = learner.model().featureNames();
        Map<String, Double> thresholds = new LinkedHashMap<>();
        for (int feature = 0; feature < values.length; feature++) {
            if (!Double.isNaN(values[feature])) {
                thresholds.put(features.get(feature), values[feature]);
            }
        }
        return Collections.unmodifiableMap(thresholds);
    }

    private ThresholdVersion toPublic(KeyThresholds entry, Version version) {
        return new ThresholdVersion(
                learner.model().name(),
                entry.key,
                learner.model().per().display(entry.key),
                entry.context,
                version.number(),
                version.time(),
                version.origin(),
                byFeature(version.values()),
                version.reason());
    }

    /** Writes the learner too, whose format number covers both. */
    public void writeTo(DataOutputStream out) throws IOException {
        learner.writeTo(out);
        out.writeInt(nextSweep);
        out.writeInt(table.size());
        for (KeyThresholds entry : table.all().toList()) {
            entry.writeTo(out);
        }
    }

    public static ThresholdBook readFrom(ModelDefinition model, DataInputStream in) throws IOException {
        var book = new ThresholdBook(Learner.readFrom(model, in));
        book.nextSweep = in.readInt();
        for (int left = in.readInt(); left > 0; left--) {
            book.table.add(KeyThresholds.readFrom(in));
        }
        return book;
    }

    public Learner learner() {
        return learner;
    }
}
