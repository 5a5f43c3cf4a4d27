package io.meerkat.forwarder.sinks;

import io.meerkat.support.storage.Database;
import jakarta.persistence.EntityManager;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** The sinks' positions in the database. Not thread-safe. */
@Component
class SinkPositions {
    private final Database database;
    private final EntityManager entities;
    private Map<String, SinkPosition> stored = new HashMap<>();

    SinkPositions(Database database, EntityManager entities) {
        this.database = database;
        this.entities = entities;
        database.write(() -> entities.createQuery("select s from StoredSink s", StoredSink.class)
                .getResultList()
                .forEach(sink -> stored.put(sink.name, sink.toPosition())));
    }

    Optional<SinkPosition> find(String name) {
        return Optional.ofNullable(stored.get(name));
    }

    /** Makes these all that are stored. Not flushed: a crash can only repeat the last deliveries. */
    void save(Map<String, SinkPosition> all) {
        if (all.equals(stored)) {
            return;
        }
        database.write(() -> {
            stored.keySet().stream()
                    .filter(name -> !all.containsKey(name))
                    .forEach(name -> entities.createQuery("delete from StoredSink s where s.name = :name")
                            .setParameter("name", name)
                            .executeUpdate());
            all.values().stream()
                    .filter(position -> !position.equals(stored.get(position.name())))
                    .forEach(position -> entities.merge(new StoredSink(position)));
        });
        stored = Map.copyOf(all);
    }
}
