package io.meerkat.support.definitions;

import io.meerkat.bus.Bookmark;
import io.meerkat.model.catalog.Outcome;
import io.meerkat.model.catalog.Registered;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.support.storage.Bookmarks;
import io.meerkat.support.storage.Database;
import jakarta.persistence.EntityManager;
import java.util.List;

/** One service's definitions and their earlier versions, in the database. */
final class DefinitionStore {
    private static final int VERSIONS_KEPT = 50;
    private static final String ONE_NAME = "d.id.service = :service and d.id.kind = :kind and d.id.name = :name";

    private final String service;
    private final Database database;
    private final Bookmarks bookmarks;
    private final EntityManager entities;

    DefinitionStore(String service, Database database, Bookmarks bookmarks, EntityManager entities) {
        this.service = service;
        this.database = database;
        this.bookmarks = bookmarks;
        this.entities = entities;
    }

    String reader() {
        return service + ".definitions";
    }

    List<Registered> inForce() {
        String newest = """
                select d from StoredDefinition d where d.id.service = :service and not exists (
                    select 1 from StoredDefinition later where later.id.service = d.id.service
                        and later.id.kind = d.id.kind and later.id.name = d.id.name and later.id.version > d.id.version)
                """;
        return database
                .call(() -> entities.createQuery(newest, StoredDefinition.class)
                        .setParameter("service", service)
                        .getResultList())
                .stream()
                .map(StoredDefinition::toRegistered)
                .toList();
    }

    /** Newest first, from below the given version. */
    List<Version> versions(Kind kind, String name, int below, int limit) {
        String query = "select d from StoredDefinition d where " + ONE_NAME
                + " and d.id.version < :below order by d.id.version desc";
        return database
                .call(() -> entities.createQuery(query, StoredDefinition.class)
                        .setParameter("service", service)
                        .setParameter("kind", kind.spelling())
                        .setParameter("name", name)
                        .setParameter("below", below)
                        .setMaxResults(limit)
                        .getResultList())
                .stream()
                .map(StoredDefinition::toVersion)
                .toList();
    }

    /** Returns once the outcome is on the disk with its bookmark. Doing it twice is harmless. */
    void save(Outcome outcome, Bookmark bookmark) {
        if (outcome instanceof Outcome.Created created) {
            commit(bookmark, () -> add(created.now()));
        } else if (outcome instanceof Outcome.Changed changed) {
            commit(bookmark, () -> add(changed.now()));
        } else if (outcome instanceof Outcome.Deleted deleted) {
            commit(bookmark, () -> forget(deleted.before().definition(), Integer.MAX_VALUE));
        }
    }

    private void commit(Bookmark bookmark, Runnable work) {
        database.writeDurably(() -> {
            work.run();
            bookmarks.save(reader(), bookmark);
        });
    }

    private void add(Registered entry) {
        forget(entry.definition(), entry.version() - VERSIONS_KEPT);
        entities.merge(new StoredDefinition(service, entry));
    }

    private void forget(Definition definition, int upToVersion) {
        entities.createQuery("delete from StoredDefinition d where " + ONE_NAME + " and d.id.version <= :version")
                .setParameter("service", service)
                .setParameter("kind", definition.kind().spelling())
                .setParameter("name", definition.name())
                .setParameter("version", upToVersion)
                .executeUpdate();
    }
}
