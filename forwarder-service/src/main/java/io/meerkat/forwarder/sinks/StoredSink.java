package io.meerkat.forwarder.sinks;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "forwarder_sink")
class StoredSink {
    @Id
    String name = "";

    String incarnation = "";
    long passed;
    long delivered;
    long skipped;

    protected StoredSink() {}

    StoredSink(SinkPosition position) {
        this.name = position.name();
        this.incarnation = position.incarnation();
        this.passed = position.passed();
        this.delivered = position.delivered();
        this.skipped = position.skipped();
    }

    SinkPosition toPosition() {
        return new SinkPosition(name, incarnation, passed, delivered, skipped);
    }
}
