package io.meerkat.clustering.learners;

import io.meerkat.learning.Fit;
import io.meerkat.learning.Learner;
import io.meerkat.model.catalog.Registered;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.event.Event;
import io.meerkat.model.message.LogRecord.History;
import io.meerkat.model.message.LogRecord.Thresholds;
import io.meerkat.model.value.Json;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One model, for as long as it measures the same thing: its definition, its learner and what the deciders are owed. */
final class LearnedModel {
    private final Learner learner;
    private final Uploads uploads;
    private final Ledger ledger = new Ledger();
    private Registered registered;

    /** Stored as JSON, so the components keep their names. */
    record Saved(
            Map<String, @Nullable Object> document,
            int version,
            String revision,
            String incarnation,
            Ledger.Saved ledger,
            List<String> uploads) {}

    LearnedModel(Registered registered) {
        this(registered, new Learner((ModelDefinition) registered.definition()), List.of());
    }

    private LearnedModel(Registered registered, Learner learner, List<String> uploads) {
        this.registered = registered;
        this.learner = learner;
        this.uploads = new Uploads(uploads);
    }

    Registered registered() {
        return registered;
    }

    ModelDefinition definition() {
        return (ModelDefinition) registered.definition();
    }

    Ledger ledger() {
        return ledger;
    }

    /** This model with its samples kept, if they still suit the definition, and otherwise a new one. */
    LearnedModel changeTo(Registered next) {
        ModelDefinition definition = (ModelDefinition) next.definition();
        if (!next.incarnation().equals(registered.incarnation())
                || !definition().measuresSameAs(definition)) {
            return new LearnedModel(next);
        }
        registered = next;
        ledger.oweAll(learner.redefine(definition));
        return this;
    }

    void advance(long now) {
        ledger.fitted(learner.advance(now));
    }

    void observe(Event event, long now) {
        ledger.fitted(learner.observe(event, now));
    }

    void read(History record) {
        if (record.readings().isEmpty()) {
            ledger.fitted(learner.fitAll());
        } else {
            learner.rememberOnce(uploads.accept(record));
        }
    }

    /** Like the deciders, ignores a record of another revision. */
    void read(Thresholds record) {
        if (record.revision().equals(registered.revision())) {
            ledger.read(record);
        }
    }

    void oweAll() {
        ledger.oweAll(learner.fits());
    }

    List<Thresholds> due() {
        return ledger.due(definition().name(), registered.revision());
    }

    List<Fit> fits() {
        return learner.fits();
    }

    long turnedAway() {
        return learner.turnedAway();
    }

    void writeTo(DataOutputStream out) throws IOException {
        byte[] json = Json.MAPPER.writeValueAsBytes(new Saved(
                definition().document(),
                registered.version(),
                registered.revision(),
                registered.incarnation(),
                ledger.save(),
                uploads.seen()));
        out.writeInt(json.length);
        out.write(json);
        learner.writeTo(out);
    }

    static LearnedModel readFrom(DataInputStream in) throws IOException {
        Saved saved = Json.MAPPER.readValue(in.readNBytes(in.readInt()), Saved.class);
        ModelDefinition definition = (ModelDefinition) Definition.parse(saved.document());
        LearnedModel model = new LearnedModel(
                new Registered(definition, saved.version(), saved.revision(), saved.incarnation()),
                Learner.readFrom(definition, in),
                saved.uploads());
        model.ledger.restore(saved.ledger(), model.fits());
        return model;
    }
}
