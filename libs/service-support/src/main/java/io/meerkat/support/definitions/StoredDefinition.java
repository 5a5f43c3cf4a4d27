package io.meerkat.support.definitions;

import io.meerkat.model.BadInputException;
import io.meerkat.model.catalog.Registered;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.support.settings.CannotStartException;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.Table;
import java.io.Serializable;

/** One version of one definition, in one service's view. */
@Entity
@Table(name = "support_definition")
class StoredDefinition {
    @EmbeddedId
    Key id = new Key("", "", "", 0);

    String revision = "";
    String incarnation = "";
    String document = "";

    @Embeddable
    record Key(String service, String kind, String name, int version) implements Serializable {}

    protected StoredDefinition() {}

    StoredDefinition(String service, Registered entry) {
        Definition definition = entry.definition();
        this.id = new Key(service, definition.kind().spelling(), definition.name(), entry.version());
        this.revision = entry.revision();
        this.incarnation = entry.incarnation();
        this.document = Json.write(definition.document());
    }

    Registered toRegistered() {
        try {
            return new Registered(Definition.parse(Json.parse(document)), id.version(), revision, incarnation);
        } catch (BadInputException e) {
            throw new CannotStartException(
                    "This release cannot read the stored " + id.kind() + " '" + id.name() + "': " + e.getMessage(),
                    "Run the release that wrote it, or a later one.",
                    e);
        }
    }

    Version toVersion() {
        return new Version(
                id.version(), revision, Node.root(Json.parse(document)).object());
    }
}
