package io.meerkat.forwarder.store;

import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import org.hibernate.annotations.Immutable;

/** A row of the history. {@code message} is the composite event as it travelled; the table's other columns serve to find it. */
@Entity
@Immutable
@Table(name = "forwarder_composite")
final class CompositeEntity {
    /** How many rows one part of the table has, as in the migration that defines the column {@code part}. */
    static final long PART_SIZE = 4_096;

    @Id
    private long seq;

    /** Without the annotation, Hibernate would copy the array to see whether it changes. */
    @Immutable
    private byte[] message = {};

    /** Only Hibernate creates these. */
    CompositeEntity() {}

    long seq() {
        return seq;
    }

    Message.Composite toMessage() {
        return (Message.Composite) Wire.decode(message);
    }
}
