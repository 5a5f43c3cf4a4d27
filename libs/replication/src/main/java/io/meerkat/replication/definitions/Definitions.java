package io.meerkat.replication.definitions;

import static java.util.Objects.requireNonNull;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.BusUnavailableException;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Topic;
import io.meerkat.host.Host;
import io.meerkat.host.RefusedException;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.Message;
import io.meerkat.messages.catalog.Catalog;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.Suggestions;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.RowChange;
import io.meerkat.model.definition.SiteCalendar;
import io.meerkat.model.enrichment.Enrichment;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.Publisher;
import io.meerkat.replication.following.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The definitions that this process needs, kept on its disk. All the services in a process share one. It changes only by
 * following the log, so every replica reaches the same versions. Thread-safe.
 *
 * <p>It has a follower of its own, which may be behind or ahead of the others. To be sure that it knows what was defined
 * before some place in the log, use {@code follower().awaitPosition(…)}. A reader that needs the definitions exactly as
 * they were at each place applies the {@code DefinitionChange}s to its own {@link Catalog}.
 */
public final class Definitions {
    private static final Logger LOG = LoggerFactory.getLogger(Definitions.class);
    /** Ends the name of the follower. It begins with the name of the service, or with {@link #ALL_SERVICES}. */
    public static final String FOLLOWER_SUFFIX = ".definitions";

    /** Stands for the service's name in a process that runs several, and therefore follows every kind of definition. */
    public static final String ALL_SERVICES = "site";

    private static final Duration READ_BACK = Duration.ofSeconds(20);

    private final DefinitionStore store;
    private final Set<Kind> kinds;
    private final Publisher publisher;
    private final Host host;
    private final Republisher republisher;
    private Catalog catalog = new Catalog();

    /** The catalog's, kept apart so that a post of events need not wait while a large definition is read. */
    private volatile SiteCalendar calendar;

    private final List<Consumer<AppliedChange>> listeners = new CopyOnWriteArrayList<>();
    private final Follower follower;

    /** Only the follower's thread uses it. */
    private @Nullable AppliedChange lastApplied;

    public Definitions(DefinitionStore store, Set<Kind> kinds, Publisher publisher, Followers followers) {
        this.store = store;
        this.kinds = kinds;
        this.publisher = publisher;
        store.inForce().forEach(catalog::restore);
        this.calendar = catalog.calendar();
        this.host = followers.host();
        this.republisher = new Republisher(
                store, followers.retryingPublisher(), host, () -> follower().isCaughtUp());
        this.follower = followers.follow(store.reader(), Topic.LOG, new DefinitionsMachine());
        followers.runBeside(republisher.worker());
    }

    /** Puts the definitions into the log again, for a reader that could not get them from it. Does not wait. */
    public void restate() {
        republisher.owe();
    }

    public synchronized Optional<Registered> find(Kind kind, String name) {
        return catalog.find(viewed(kind), name);
    }

    /** Like {@link #find}, for a route: throws a 404 with the nearest name, or a 503 if the view is still catching up. */
    public Registered get(Kind kind, String name) {
        return find(kind, name).orElseThrow(() -> missing(kind, name));
    }

    /** In order of name. */
    public synchronized List<Registered> list(Kind kind) {
        return catalog.list(viewed(kind));
    }

    /** The site's zone and holidays. The definitions that this gives out have already taken them. */
    public SiteCalendar calendar() {
        return calendar;
    }

    /** Returns what the tables and derived fields now add to events, for use on one thread. */
    public synchronized Enrichment enrichment() {
        return catalog.enrichment();
    }

    /** Returns the inputs if this process follows them, as one that also runs a receiver does, and otherwise none. */
    public synchronized List<Definition> knownInputs() {
        return catalog.list(Kind.INPUT).stream().map(Registered::definition).toList();
    }

    /** The last 50 versions, newest first, the one in force included. Deleting a definition forgets them. */
    public List<DefinitionVersion> versions(Kind kind, String name) {
        return versions(kind, name, Integer.MAX_VALUE, Integer.MAX_VALUE);
    }

    public List<DefinitionVersion> versions(Kind kind, String name, int below, int limit) {
        return store.versions(viewed(kind), name, below, limit);
    }

    /** One version, for a route: throws a 404 if it is not kept. */
    public DefinitionVersion version(Kind kind, String name, int version) {
        int newest = get(kind, name).version();
        return versions(kind, name, Math.min(version, newest) + 1, 1).stream()
                .filter(found -> found.version() == version)
                .findFirst()
                .orElseThrow(() -> new RefusedException(
                        RefusedException.Reason.NOT_FOUND,
                        "version " + version + " of '" + name + "' is not kept; the newest is " + newest));
    }

    /** The revision of each version that is kept, by version. */
    public SortedMap<Integer, String> revisions(Kind kind, String name) {
        return store.revisions(viewed(kind), name);
    }

    /**
     * Tells the listener of each definition of a kind that is created, changed or deleted: in the log's order, after the change is
     * on the disk and visible here, and before its writer gets an answer. What a listener throws is logged.
     *
     * <p>What a SYNC changes is told too, with an epoch and offset of 0. Changes stored before a restart are not told again, so begin from {@link #list}. Adding the listener and reading
     * the list in a bean's constructor misses nothing.
     */
    public void onChange(Kind kind, Consumer<AppliedChange> listener) {
        listeners.add(applied -> {
            if (applied.change().kind() == kind) {
                listener.accept(applied);
            }
        });
    }

    public Follower follower() {
        return follower;
    }

    /**
     * Publishes a definition, and returns what the log made of it once this view has read it back.
     *
     * @param ifMatch the revision that must be current, or {@code *} for any
     * @throws BusUnavailableException if that cannot be confirmed; the change may then still take effect
     */
    public AppliedChange put(Definition definition, @Nullable String ifMatch) {
        return write(definition.kind(), definition.name(), definition.stored(), null, ifMatch);
    }

    /** As {@link #put}, for one row of a table. */
    public AppliedChange changeRow(String table, RowChange row, @Nullable String ifMatch) {
        return write(Kind.TABLE, table, null, row, ifMatch);
    }

    /** As {@link #put}, for a deletion. */
    public AppliedChange delete(Kind kind, String name, @Nullable String ifMatch) {
        return write(kind, name, null, null, ifMatch);
    }

    public synchronized int count(Kind kind) {
        return catalog.count(kind);
    }

    public RuntimeException missing(Kind kind, String name) {
        if (!follower.isCaughtUp()) {
            return RefusedException.unavailable(
                    "this replica has not caught up with the log, so it cannot tell whether the " + kind.spelling()
                            + " '" + name + "' exists");
        }
        List<String> names =
                list(kind).stream().map(entry -> entry.definition().name()).toList();
        return new RefusedException(
                RefusedException.Reason.NOT_FOUND,
                "there is no " + kind.spelling() + " '" + name + "'" + Suggestions.hint(name, names));
    }

    private AppliedChange write(
            Kind kind,
            String name,
            @Nullable Map<String, @Nullable Object> document,
            @Nullable RowChange row,
            @Nullable String ifMatch) {
        // A SYNC could carry the follower past the change, and the revision must sort after the last.
        follower.requireCaughtUp(publisher.outage().isEmpty() ? READ_BACK : Duration.ZERO);
        String revision = Revisions.after(
                Stream.concat(
                        find(kind, name).map(Registered::revision).stream(),
                        store.deletion(kind, name).map(DefinitionStore.Deletion::revision).stream()),
                host);
        var change = new DefinitionChange(revision, kind, name, document, ifMatch, null, row);
        return Follower.await(follower.submit(change, delivery -> requireNonNull(lastApplied)), READ_BACK);
    }

    private void apply(DefinitionChange change, Delivery delivery) {
        if (!kinds.contains(change.kind()) || store.includes(change.kind(), delivery)) {
            return;
        }
        // Stored first: if that fails, the catalog is as it was and the same change can be offered again.
        save(change, preview(change), delivery.bookmark());
        var applied = new AppliedChange(change, commit(change), delivery.epoch(), delivery.offset());
        tell(applied);
        lastApplied = applied;
    }

    private void save(DefinitionChange change, Outcome outcome, Bookmark bookmark) {
        if (outcome instanceof Outcome.Created created) {
            // Restated by a replica that never heard of its deletion, which every reader must now be told again.
            if (change.restated() != null && wasDeletedAfter(change)) {
                restate();
            }
            store.put(created.now(), bookmark);
        } else if (outcome instanceof Outcome.Changed changed && change.row() != null) {
            store.putRow(changed.now(), change.row(), bookmark);
        } else if (outcome instanceof Outcome.Changed changed) {
            store.put(changed.now(), bookmark);
        } else if (outcome instanceof Outcome.Deleted) {
            store.delete(new DefinitionStore.Deletion(change.kind(), change.name(), change.revision()), bookmark);
        }
    }

    private boolean wasDeletedAfter(DefinitionChange change) {
        return store.deletion(change.kind(), change.name())
                .filter(deletion -> deletion.revision().compareTo(change.revision()) >= 0)
                .isPresent();
    }

    /** A catalog of the definitions of these kinds that are in force, on which changes can be tried. */
    public Catalog copyOf(Collection<Kind> kinds) {
        var copy = new Catalog();
        kinds.forEach(kind -> list(kind).forEach(copy::restore));
        return copy;
    }

    private void replace(InputStream in, Bookmark bookmark) throws IOException {
        List<Registered> before = store.inForce();
        List<DefinitionStore.Deletion> deletedBefore = store.deletions();
        store.replaceFrom(in, bookmark);
        List<Registered> after = store.inForce();
        var copied = new Catalog();
        after.forEach(copied::restore);
        Catalog old = swap(copied);
        for (Registered entry : before) {
            Definition definition = entry.definition();
            if (find(definition.kind(), definition.name()).isEmpty()) {
                tell(new AppliedChange(
                        DefinitionChange.delete(entry.revision(), definition.kind(), definition.name()),
                        new Outcome.Deleted(entry),
                        0,
                        0));
            }
        }
        for (Registered entry : after) {
            Registered was = old.find(
                            entry.definition().kind(), entry.definition().name())
                    .orElse(null);
            if (was == null || !was.revision().equals(entry.revision())) {
                tell(new AppliedChange(
                        entry.restated(),
                        was == null ? new Outcome.Created(entry) : new Outcome.Changed(was, entry),
                        0,
                        0));
            }
        }
        List<DefinitionChange> unheardOf = Stream.concat(
                        before.stream().map(Registered::restated),
                        deletedBefore.stream().map(Republisher::of))
                .filter(change -> preview(change).isChange() && !wasDeletedAfter(change))
                .toList();
        if (!unheardOf.isEmpty()) {
            republisher.owe(unheardOf);
        }
    }

    private synchronized Catalog swap(Catalog next) {
        Catalog old = catalog;
        catalog = next;
        calendar = next.calendar();
        return old;
    }

    private void tell(AppliedChange applied) {
        if (applied.outcome().isChange()) {
            listeners.forEach(listener -> tell(listener, applied));
        }
    }

    private synchronized Outcome preview(DefinitionChange change) {
        return catalog.preview(change);
    }

    private synchronized Outcome commit(DefinitionChange change) {
        Outcome outcome = catalog.apply(change);
        calendar = catalog.calendar();
        return outcome;
    }

    private static void tell(Consumer<AppliedChange> listener, AppliedChange applied) {
        try {
            listener.accept(applied);
        } catch (RuntimeException | Error e) {
            // Throwing would have the change offered again, and it has been applied.
            LOG.error(
                    "A listener failed on the {} '{}'",
                    applied.change().kind().spelling(),
                    applied.change().name(),
                    e);
        }
    }

    private Kind viewed(Kind kind) {
        if (!kinds.contains(kind)) {
            throw new IllegalArgumentException(store.reader() + " does not follow " + kind.plural());
        }
        return kind;
    }

    private final class DefinitionsMachine implements StateMachine {
        @Override
        public boolean reads(Class<? extends Message> type) {
            return type == DefinitionChange.class;
        }

        @Override
        public void apply(Message message, Delivery delivery) {
            Definitions.this.apply((DefinitionChange) message, delivery);
        }

        @Override
        public Bookmark resume() {
            return store.bookmark();
        }

        @Override
        public void checkpoint(Bookmark bookmark) {
            store.save(bookmark);
        }

        @Override
        public void onGap(Gap gap) {
            if (gap.kind() == Gap.Kind.REWOUND) {
                restate();
            }
        }

        @Override
        public void onCaughtUp(Delivery end) {
            store.caughtUp();
        }

        @Override
        public boolean isReady() {
            return republisher.isDone();
        }

        @Override
        public void snapshot(OutputStream out, Runnable release) throws IOException {
            store.writeTo(out, release);
        }

        @Override
        public void restore(InputStream in, Bookmark bookmark) throws IOException {
            replace(in, bookmark);
        }
    }
}
