package io.meerkat.replication.following;

import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads a message as {@link Wire#decode} does. Followers that share a JVM can share the work, as messages never change. */
@FunctionalInterface
public interface Decoder {
    Optional<Message> decode(byte[] body, Predicate<Class<? extends Message>> wanted);
}
