package io.meerkat.producer.executions;

import io.meerkat.model.Digest;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.message.Position;
import io.meerkat.model.message.Signal;
import java.util.Map;
import java.util.TreeMap;

/**
 * What an execution remembers of the FINAL that asked for it.
 *
 * @param at when its event was received or its deadline passed
 */
record Cause(
        String compositeId,
        String rule,
        String key,
        Map<String, String> keyFields,
        String source,
        Position position,
        long at) {
    static Cause of(Signal.Final signal) {
        CompositeEvent event = signal.composite();
        return new Cause(
                event.id(),
                event.rule(),
                event.key(),
                event.keyFields(),
                event.source(),
                signal.position(),
                signal.causedAt());
    }

    /** Executions of one lane run one at a time, in order. Two keys can be displayed alike, so the fields count too. */
    String lane() {
        Digest digest = new Digest().add(rule).add(key);
        new TreeMap<>(keyFields).values().forEach(digest::add);
        return digest.toId();
    }
}
