package io.meerkat.forwarder.history;

import io.meerkat.model.Digest;
import io.meerkat.model.message.Message;
import io.meerkat.model.message.Wire;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "forwarder_composite")
class StoredComposite {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    long seq;

    String compositeId = "";
    String ruleName = "";
    String keyDigest = "";
    long eventTime;
    long storedAt;
    byte[] message = {};

    protected StoredComposite() {}

    StoredComposite(Message.Composite composite, long now) {
        this.compositeId = composite.event().id();
        this.ruleName = composite.event().rule();
        this.keyDigest = digest(composite.event().key());
        this.eventTime = composite.event().time();
        this.storedAt = now;
        this.message = Wire.encode(composite);
    }

    /** A key may be far longer than an index should hold. */
    static String digest(String key) {
        return new Digest().add(key).toId();
    }

    Recorded toRecorded() {
        return new Recorded(seq, ((Message.Composite) Wire.decode(message)).event());
    }
}
