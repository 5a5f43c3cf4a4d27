package io.meerkat.clustering.learners;

import static java.util.Objects.requireNonNull;

import io.meerkat.learning.ClusterPlot;
import io.meerkat.learning.Fit;
import io.meerkat.learning.SampleFate;
import io.meerkat.learning.ThresholdVersion;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.LogRecord.History;
import io.meerkat.messages.LogRecord.ModelCommand;
import io.meerkat.messages.LogRecord.Thresholds;
import io.meerkat.messages.catalog.Catalog;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.enrichment.Enrichment;
import io.meerkat.model.event.DuplicateEvents;
import io.meerkat.model.event.Event;
import io.meerkat.model.value.Json;
import io.meerkat.sequencer.Release;
import io.meerkat.sequencer.Sequencer;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the service has learned. It depends only on the log, so reading the log again from any checkpoint
 * gives the same. Thread-safe.
 */
final class Learning {
    /** The kinds of definition, besides models, that decide what is learned. */
    static final List<Kind> SURROUNDINGS = List.of(Kind.SITE, Kind.TABLE, Kind.DERIVED);

    private static final long WAIT_MILLIS = 250;

    private final Catalog catalog = new Catalog();
    private final Map<String, LearnedModel> models = new TreeMap<>();
    private final Sequencer sequencer = new Sequencer();
    private final DuplicateEvents retries = new DuplicateEvents();
    private final PreviewAnswers answers = new PreviewAnswers();
    private Map<String, List<LearnedModel>> byType = Map.of();
    private Enrichment enrichment = catalog.enrichment();
    private volatile List<Registered> registered = List.of();

    synchronized void apply(LogRecord record) {
        if (record instanceof LogRecord.Stamped stamped) {
            sequencer.apply(stamped).forEach(this::observe);
        } else if (record instanceof DefinitionChange change && change.kind() == Kind.MODEL) {
            change(change);
        } else if (record instanceof DefinitionChange change && SURROUNDINGS.contains(change.kind())) {
            catalog.apply(change);
            followSurroundings();
        } else if (record instanceof History history && history.received() != null) {
            preview(history, history.received());
        } else if (record instanceof History history) {
            find(history.model()).ifPresent(model -> model.read(history, enrichment));
        } else if (record instanceof ModelCommand command) {
            find(command.model()).ifPresent(model -> model.read(command));
        } else if (record instanceof Thresholds thresholds) {
            find(thresholds.model()).ifPresent(model -> model.read(thresholds));
            answers.read(thresholds);
            notifyAll();
        }
    }

    /**
     * Carries on after part of the log was lost. A site and models that were defined in that part are taken from the stored
     * definitions. Thresholds may have been lost too, so all are published again.
     */
    synchronized void bridgeGap(List<Registered> inForce) {
        for (Registered entry : inForce) {
            Optional<Registered> known =
                    catalog.find(entry.definition().kind(), entry.definition().name());
            if (known.isEmpty()
                    || !known.get().incarnation().equals(entry.incarnation())
                    || known.get().version() < entry.version()) {
                adopt(entry);
            }
        }
        models.values().forEach(LearnedModel::oweAll);
    }

    /** Takes on the site and models that were defined before the oldest record that the log still held. Says if there were any. */
    synchronized boolean adoptMissing(List<Registered> inForce) {
        List<Registered> missing = inForce.stream()
                .filter(entry -> catalog.find(
                                entry.definition().kind(), entry.definition().name())
                        .isEmpty())
                .toList();
        missing.forEach(this::adopt);
        return !missing.isEmpty();
    }

    synchronized boolean owes() {
        return !answers.isEmpty()
                || models.values().stream().anyMatch(model -> model.ledger().owes());
    }

    /**
     * The thresholds that have yet to be published. Each stays in this list until it has been read back from the log.
     */
    synchronized List<PendingThresholds> due() {
        if (!answers.isEmpty()) {
            // The newest thresholds must not get ahead of the ones that lead up to them.
            return answers.due();
        }
        return models.values().stream()
                .filter(model -> model.ledger().owes())
                .map(LearnedModel::due)
                .toList();
    }

    /** A mark for {@link #awaitTold}. */
    synchronized long mark(String name) {
        return find(name).map(model -> model.ledger().mark()).orElse(0L);
    }

    /**
     * Says whether every threshold that was unpublished at the mark is now in the log. If not, it first waits briefly
     * for more to arrive.
     */
    @SuppressWarnings("WaitNotInLoop") // The caller loops, since a SYNC may replace this object meanwhile.
    synchronized boolean awaitTold(String name, long mark) throws InterruptedException {
        BooleanSupplier owes =
                () -> find(name).filter(model -> model.ledger().owesSince(mark)).isPresent();
        if (owes.getAsBoolean()) {
            wait(WAIT_MILLIS);
        }
        return !owes.getAsBoolean();
    }

    /** Why a command that has been read was refused, if it was. */
    synchronized Optional<String> refusal(ModelCommand command) {
        return find(command.model())
                .map(model -> model.refusal(command.id()))
                .orElse(Optional.of("the model was deleted meanwhile"));
    }

    synchronized List<CurrentThresholds> current(String name, BiPredicate<String, String> wanted) {
        return find(name).map(model -> model.current(wanted)).orElse(List.of());
    }

    synchronized List<ThresholdVersion> history(String name, String key, String context) {
        return find(name).map(model -> model.history(key, context)).orElse(List.of());
    }

    synchronized ClusterPlot portrait(String name, String key, String context) {
        return find(name).map(model -> model.portrait(key, context)).orElse(ClusterPlot.EMPTY);
    }

    /** Never waits, even during a fit. */
    List<Registered> models() {
        return registered;
    }

    synchronized List<String> keys(String name) {
        return find(name).map(LearnedModel::keys).orElse(List.of());
    }

    synchronized List<ThresholdVersion> versions(String name, String key) {
        return find(name).map(model -> model.versions(key)).orElse(List.of());
    }

    synchronized List<RejectedMessage> rejected(String name) {
        return find(name).map(LearnedModel::rejected).orElse(List.of());
    }

    synchronized List<Fit> latestFits(String name) {
        return find(name).map(LearnedModel::latestFits).orElse(List.of());
    }

    /** What each model has to say of its keys without a threshold, if it has any. */
    synchronized Map<String, String> missingThresholds() {
        Map<String, String> messages = new TreeMap<>();
        models.forEach((name, model) -> model.missingThresholds().ifPresent(message -> messages.put(name, message)));
        return messages;
    }

    /** Counts what has become of some readings that suit a model. */
    synchronized Map<SampleFate, Long> fatesOf(String name, List<Event> events) {
        return find(name)
                .map(model -> events.stream()
                        .map(enrichment::enrich)
                        .collect(Collectors.groupingBy(model::fateOf, Collectors.counting())))
                .orElse(Map.of());
    }

    /** See {@link io.meerkat.learning.ThresholdBook#followFirstRelease}. */
    synchronized void followFirstRelease(boolean follow) {
        models.values().forEach(model -> model.followFirstRelease(follow));
    }

    synchronized long turnedAway() {
        return models.values().stream().mapToLong(LearnedModel::turnedAway).sum();
    }

    synchronized void writeTo(DataOutputStream out) throws IOException {
        byte[] surroundings = Json.MAPPER.writeValueAsBytes(SURROUNDINGS.stream()
                .flatMap(kind -> catalog.list(kind).stream())
                .map(Registered::restated)
                .toList());
        out.writeInt(surroundings.length);
        out.write(surroundings);
        sequencer.writeTo(out);
        retries.writeTo(out);
        out.writeInt(models.size());
        for (LearnedModel model : models.values()) {
            model.writeTo(out);
        }
    }

    /** Fills a new instance. Format 1 has no site. */
    synchronized void readFrom(DataInputStream in, int format) throws IOException {
        if (format > 1) {
            Stream.of(Json.MAPPER.readValue(in.readNBytes(in.readInt()), DefinitionChange[].class))
                    .forEach(catalog::apply);
            enrichment = catalog.enrichment();
        }
        sequencer.readFrom(in);
        retries.readFrom(in);
        for (int left = in.readInt(); left > 0; left--) {
            LearnedModel model = LearnedModel.readFrom(in, catalog.calendar());
            catalog.restore(model.registered());
            models.put(model.definition().name(), model);
        }
        index();
    }

    private void observe(Release release) {
        long now = release.now();
        OptionalLong wall = OptionalLong.of(release.wall());
        EventBatch batch = release.batch();
        List<Event> events = batch == null || models.isEmpty() ? List.of() : batch.events();
        models.values().forEach(model -> model.advance(now, wall));
        share(events, batch == null ? null : batch.preview(), (model, event) -> model.observe(event, now, wall), now);
    }

    private void preview(History preview, long received) {
        long now = sequencer.now();
        List<Event> events = IntStream.range(0, preview.readings().size())
                .mapToObj(i -> preview.readings().get(i).stamp(preview.id(), i, received))
                .toList();
        long newest = events.stream().mapToLong(Event::time).max().orElse(Long.MIN_VALUE);
        Map<LearnedModel, List<Event>> shares = new LinkedHashMap<>();
        models.values().forEach(model -> shares.put(model, new ArrayList<>()));
        share(
                events,
                preview.id(),
                (model, event) -> requireNonNull(shares.get(model)).add(event),
                now);
        List<PendingThresholds> thresholds = new ArrayList<>();
        shares.forEach((model, share) -> thresholds.add(model.preview(share, newest, now, sequencer.wall())));
        answers.add(preview.id(), thresholds);
    }

    /** Gives each event to the models of its type, except retries and those that a model has had as a preview. */
    private void share(List<Event> events, @Nullable String preview, BiConsumer<LearnedModel, Event> target, long now) {
        Map<String, List<LearnedModel>> takers = preview == null
                ? byType
                : byType(events.stream()
                        .map(Event::type)
                        .distinct()
                        .flatMap(type -> byType.getOrDefault(type, List.of()).stream())
                        .filter(model -> model.takes(preview))
                        .toList());
        for (Event event : events) {
            List<LearnedModel> interested = takers.get(event.type());
            if (interested != null && !retries.isRetry(event, now)) {
                Event enriched = enrichment.enrich(event);
                interested.forEach(model -> target.accept(model, enriched));
            }
        }
    }

    private void change(DefinitionChange change) {
        Outcome outcome = catalog.apply(change);
        if (outcome instanceof Outcome.Created created) {
            define(created.now());
        } else if (outcome instanceof Outcome.Changed changed) {
            define(changed.now());
        } else if (outcome instanceof Outcome.Deleted) {
            models.remove(change.name());
            index();
        } else if (change.restated() != null) {
            // A decider that lacked this model has ignored its earlier thresholds, so they are published again.
            find(change.name()).ifPresent(LearnedModel::oweAll);
        }
    }

    private void adopt(Registered entry) {
        Registered here = catalog.restore(entry);
        if (SURROUNDINGS.contains(entry.definition().kind())) {
            followSurroundings();
        } else {
            define(here);
        }
    }

    /** A model that takes the site's zone or holidays sorts its samples again, as it does when its own are edited. */
    private void followSurroundings() {
        enrichment = catalog.enrichment();
        catalog.list(Kind.MODEL).stream()
                .filter(entry -> !registered.contains(entry))
                .toList()
                .forEach(this::define);
    }

    private void define(Registered entry) {
        models.compute(
                entry.definition().name(),
                (name, before) -> before == null ? new LearnedModel(entry) : before.changeTo(entry, sequencer.wall()));
        index();
    }

    private void index() {
        registered = models.values().stream().map(LearnedModel::registered).toList();
        byType = byType(models.values());
    }

    private static Map<String, List<LearnedModel>> byType(Collection<LearnedModel> models) {
        return models.stream()
                .collect(Collectors.groupingBy(model -> model.definition().type()));
    }

    private Optional<LearnedModel> find(String name) {
        return Optional.ofNullable(models.get(name));
    }
}
