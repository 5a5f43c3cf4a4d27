package io.meerkat.forwarder.history;

import io.meerkat.bus.Topic;
import io.meerkat.model.message.Message;
import io.meerkat.support.messaging.Follower;
import io.meerkat.support.messaging.Followers;
import io.meerkat.support.storage.Database;
import jakarta.persistence.EntityManager;
import jakarta.persistence.TypedQuery;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.stereotype.Component;

/** Follows the composite events and stores each once. Only that one thread adds, so no reader can pass a row by. */
@Component
public class History implements Timeline {
    private final Database database;
    private final EntityManager entities;
    private final Follower follower;
    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
    private volatile long end;

    History(Database database, EntityManager entities, Followers followers) {
        this.database = database;
        this.entities = entities;
        this.end = database.call(() -> Objects.requireNonNullElse(
                entities.createQuery("select max(c.seq) from StoredComposite c", Long.class)
                        .getSingleResult(),
                0L));
        // The bookmark may trail what is stored: what is then read again is a repeat like any other.
        this.follower = followers
                .of("forwarder.composites", Topic.COMPOSITES)
                .on(Message.Composite.class, (composite, delivery) -> add(composite))
                .register();
    }

    private void add(Message.Composite composite) {
        end = Math.max(
                end,
                database.call(() -> stored(composite.event().id())
                        .orElseGet(() -> {
                            var row = new StoredComposite(composite, System.currentTimeMillis());
                            entities.persist(row);
                            return row;
                        })
                        .seq));
        watchers.forEach(Runnable::run);
    }

    /** The watcher is run after each arrival, and must not wait. */
    public void watch(Runnable watcher) {
        watchers.add(watcher);
    }

    void unwatch(Runnable watcher) {
        watchers.remove(watcher);
    }

    boolean awaitCaughtUp(Duration patience) {
        return follower.awaitCaughtUp(patience);
    }

    @Override
    public long end() {
        return end;
    }

    @Override
    public Stretch read(Filter filter, long after, int atMost) {
        long upTo = end;
        if (after >= upTo) {
            return new Stretch(List.of(), after);
        }
        List<Recorded> found =
                database.call(() -> query("select c", " order by c.seq", StoredComposite.class, filter, after, upTo)
                        .setMaxResults(atMost)
                        .getResultList()
                        .stream()
                        .map(StoredComposite::toRecorded)
                        .toList());
        return new Stretch(
                found, found.size() < atMost ? upTo : found.get(atMost - 1).seq());
    }

    public long count(Filter filter, long after) {
        return database.call(() ->
                query("select count(*)", "", Long.class, filter, after, end).getSingleResult());
    }

    Optional<Recorded> find(String id) {
        return database.call(() -> stored(id).map(StoredComposite::toRecorded));
    }

    /**
     * Removes composite events from the oldest on, and stops at the first that is too young or still needed, so that
     * the history never has a hole. Returns how many it removed.
     */
    public int prune(long storedBefore, long upTo, int atMost) {
        return database.call(() -> entities
                .createQuery(
                        "select c.seq, c.storedAt from StoredComposite c where c.seq <= :upTo order by c.seq",
                        Object[].class)
                .setParameter("upTo", upTo)
                .setMaxResults(atMost)
                .getResultList()
                .stream()
                .takeWhile(row -> (long) row[1] < storedBefore)
                .reduce((older, newer) -> newer)
                .map(last -> entities.createQuery("delete from StoredComposite c where c.seq <= :last")
                        .setParameter("last", last[0])
                        .executeUpdate())
                .orElse(0));
    }

    private Optional<StoredComposite> stored(String id) {
        return entities
                .createQuery("select c from StoredComposite c where c.compositeId = :id", StoredComposite.class)
                .setParameter("id", id)
                .getResultList()
                .stream()
                .findAny();
    }

    private <T> TypedQuery<T> query(String select, String order, Class<T> type, Filter filter, long after, long upTo) {
        var text = new StringBuilder(select + " from StoredComposite c where c.seq > :after and c.seq <= :upTo");
        Map<String, Object> parameters = new HashMap<>(Map.of("after", after, "upTo", upTo));
        if (!filter.rules().isEmpty()) {
            text.append(" and c.ruleName in :rules");
            parameters.put("rules", filter.rules());
        }
        if (filter.key() != null) {
            text.append(" and c.keyDigest = :key");
            parameters.put("key", StoredComposite.digest(filter.key()));
        }
        if (filter.since() != null) {
            text.append(" and c.eventTime >= :since");
            parameters.put("since", filter.since());
        }
        TypedQuery<T> query = entities.createQuery(text + order, type);
        parameters.forEach(query::setParameter);
        return query;
    }
}
