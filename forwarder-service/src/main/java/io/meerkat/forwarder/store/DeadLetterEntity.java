package io.meerkat.forwarder.store;

import io.meerkat.messages.DeadLetter;
import io.meerkat.messages.Message;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A stored dead letter, with its own copy of the composite event. */
@SuppressWarnings("UnusedVariable") // Hibernate reads the fields.
@Entity
@Table(name = "forwarder_dead_letter")
final class DeadLetterEntity {
    @Id
    private String name = "";

    private byte[] letter = {};
    private byte @Nullable [] composite;

    /** Hibernate needs this constructor. */
    DeadLetterEntity() {}

    DeadLetterEntity(DeadLetter letter, Message.@Nullable Composite composite) {
        this.name = nameOf(letter);
        this.letter = StoredNotes.encode(letter);
        this.composite = composite == null ? null : StoredNotes.encode(composite);
    }

    static String nameOf(DeadLetter letter) {
        return String.join(
                " ", "sink", letter.sink(), letter.incarnation(), letter.mark().id());
    }

    Optional<Message.Composite> composite() {
        return Optional.ofNullable(composite).map(stored -> StoredNotes.decode(stored, Message.Composite.class));
    }
}
