package io.meerkat.clustering.learners;

import io.meerkat.learning.ClusterPlot;
import io.meerkat.learning.Fit;
import io.meerkat.learning.Learner;
import io.meerkat.learning.MissingThresholds;
import io.meerkat.learning.SampleFate;
import io.meerkat.learning.ThresholdBook;
import io.meerkat.learning.ThresholdVersion;
import io.meerkat.messages.LogRecord.History;
import io.meerkat.messages.LogRecord.ModelCommand;
import io.meerkat.messages.LogRecord.Thresholds;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.ModelChange;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.SiteCalendar;
import io.meerkat.model.enrichment.Enrichment;
import io.meerkat.model.event.Event;
import io.meerkat.model.value.Json;
import io.meerkat.replication.following.Publisher;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One model's definition, samples and thresholds, and which of those thresholds have yet to be published. It is
 * replaced when the definition changes so much that the samples no longer apply.
 */
final class LearnedModel {
    /** More would not fit a decider's default budget, so it then gets only the last thresholds of the upload. */
    private static final int MOST_DATED_CHANGES = 20_000;

    private final ThresholdBook book;
    private final Uploads uploads;
    private final CommandResults commands;
    private final PublishedThresholds ledger;
    private Registered registered;

    /** Stored as JSON, so the components keep their names. */
    record Saved(
            Map<String, @Nullable Object> document,
            int version,
            String revision,
            String incarnation,
            PublishedThresholds.Saved ledger,
            List<String> uploads,
            Map<String, String> commands,
            List<RejectedMessage> rejected) {}

    LearnedModel(Registered registered) {
        this(
                registered,
                new ThresholdBook(new Learner((ModelDefinition) registered.definition())),
                List.of(),
                new CommandResults(Map.of(), List.of()));
    }

    private LearnedModel(Registered registered, ThresholdBook book, List<String> uploads, CommandResults commands) {
        this.registered = registered;
        this.book = book;
        this.uploads = new Uploads(uploads);
        this.commands = commands;
        this.ledger = new PublishedThresholds(book);
    }

    Registered registered() {
        return registered;
    }

    ModelDefinition definition() {
        return (ModelDefinition) registered.definition();
    }

    PublishedThresholds ledger() {
        return ledger;
    }

    /** This model with its samples kept, if they still suit the definition, and otherwise a new one. */
    LearnedModel changeTo(Registered next, OptionalLong wall) {
        ModelDefinition definition = (ModelDefinition) next.definition();
        if (!next.incarnation().equals(registered.incarnation())
                || !new ModelChange(definition(), definition).keepsSamples()) {
            return new LearnedModel(next);
        }
        registered = next;
        book.redefine(definition, wall);
        ledger.oweAll();
        return this;
    }

    void advance(long now, OptionalLong wall) {
        ledger.changed(book.fitted(book.learner().advance(now), wall));
    }

    void observe(Event event, long now, OptionalLong wall) {
        ledger.changed(book.fitted(book.learner().observe(event, now), wall));
    }

    /** Says whether the readings of a preview are yet to be learned from. They come twice, the second time in their batch. */
    boolean takes(String preview) {
        return uploads.isNew(preview);
    }

    /**
     * Learns from the events of a preview. Returns what the deciders need before they judge those: the thresholds that
     * were owed already, and then each change with its time.
     */
    PendingThresholds preview(List<Event> events, long newest, long now, OptionalLong wall) {
        List<Thresholds> records = new ArrayList<>(due().records());
        List<Fit> fits = new ArrayList<>();
        events.forEach(event -> fits.addAll(book.learner().observe(event, now)));
        fits.addAll(book.learner().advanceEventTime(newest));
        List<Thresholds.Entry> dated = new ArrayList<>();
        for (Fit fit : fits) {
            List<ThresholdVersion> changes = book.fitted(List.of(fit), wall);
            ledger.changed(changes);
            changes.forEach(change ->
                    dated.add(new Thresholds.Entry(change.key(), change.context(), change.thresholds(), fit.time())));
        }
        PendingThresholds latest = due();
        if (dated.size() > MOST_DATED_CHANGES) {
            return latest;
        }
        for (List<Thresholds.Entry> chunk : Chunks.of(dated, Publisher.MAX_MESSAGE_BYTES / 2)) {
            records.add(new Thresholds(definition().name(), registered.revision(), false, chunk));
        }
        return new PendingThresholds(records, latest.versions());
    }

    void read(History record, Enrichment enrichment) {
        book.learner()
                .rememberOnce(
                        uploads.accept(record).stream().map(enrichment::enrich).toList());
    }

    void read(ModelCommand command) {
        ledger.changed(commands.obey(command, book));
    }

    Optional<String> refusal(String command) {
        return commands.refusal(command);
    }

    /** Like the deciders, ignores a record of another revision. */
    void read(Thresholds record) {
        if (record.revision().equals(registered.revision())) {
            ledger.read(record);
        }
    }

    /**
     * Marks every threshold for publishing again. A model with none sends nothing, since that would only wipe what the
     * deciders still hold.
     */
    void oweAll() {
        if (!book.current().isEmpty()) {
            ledger.oweAll();
        }
    }

    PendingThresholds due() {
        return ledger.due(definition().name(), registered.revision());
    }

    /** Each wanted key and context that has a fit or has had thresholds, the fitted ones first. */
    List<CurrentThresholds> current(BiPredicate<String, String> wanted) {
        Map<List<String>, @Nullable Fit> fits = new LinkedHashMap<>();
        book.learner().fits().forEach(fit -> fits.put(List.of(fit.key(), fit.context()), fit));
        book.current().forEach(version -> fits.putIfAbsent(List.of(version.key(), version.context()), null));
        List<CurrentThresholds> current = new ArrayList<>();
        fits.forEach((place, fit) -> {
            String key = place.get(0);
            String context = place.get(1);
            if (wanted.test(key, context)) {
                String cover = ModelDefinition.Context.cover(context);
                // Where a context has no thresholds of its own, deciders use those of the wider context that covers it.
                String source = cover != null
                                && ledger.told(key, context).isEmpty()
                                && !ledger.told(key, cover).isEmpty()
                        ? cover
                        : context;
                ThresholdVersion version = book.current(key, source).orElse(null);
                boolean isPinned = version != null && version.origin() == ThresholdVersion.Origin.PINNED;
                current.add(new CurrentThresholds(
                        key,
                        context,
                        fit,
                        version,
                        ledger.told(key, source),
                        isPinned ? book.unpinned(key, context) : null));
            }
        });
        return current;
    }

    List<ThresholdVersion> history(String key, String context) {
        return book.history(key, context);
    }

    ClusterPlot portrait(String key, String context) {
        return book.learner().plot(key, context);
    }

    List<String> keys() {
        return book.current().stream().map(ThresholdVersion::key).distinct().toList();
    }

    List<ThresholdVersion> versions(String key) {
        return book.current(key);
    }

    List<RejectedMessage> rejected() {
        return commands.rejected();
    }

    List<Fit> latestFits() {
        return book.learner().fits();
    }

    Optional<String> missingThresholds() {
        return MissingThresholds.describe(book);
    }

    SampleFate fateOf(Event event) {
        return book.learner().fateOf(event);
    }

    void followFirstRelease(boolean follow) {
        book.followFirstRelease(follow);
    }

    long turnedAway() {
        return book.learner().turnedAway();
    }

    void writeTo(DataOutputStream out) throws IOException {
        byte[] json = Json.MAPPER.writeValueAsBytes(new Saved(
                definition().document(),
                registered.version(),
                registered.revision(),
                registered.incarnation(),
                ledger.save(),
                uploads.seen(),
                commands.save(),
                commands.rejected()));
        out.writeInt(json.length);
        out.write(json);
        book.writeTo(out);
    }

    static LearnedModel readFrom(DataInputStream in, SiteCalendar site) throws IOException {
        Saved saved = Json.MAPPER.readValue(in.readNBytes(in.readInt()), Saved.class);
        ModelDefinition definition = (ModelDefinition) Definition.parseAccepted(saved.document(), site);
        LearnedModel model = new LearnedModel(
                new Registered(definition, saved.version(), saved.revision(), saved.incarnation()),
                ThresholdBook.readFrom(definition, in),
                saved.uploads(),
                new CommandResults(saved.commands(), saved.rejected()));
        model.ledger.restore(saved.ledger());
        return model;
    }
}
