package io.meerkat.bus.rabbit;

import io.meerkat.bus.protocol.SendBuffer.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One topic's messages that have no result yet. Those sent are known by their tags on the present channel.
 *
 * <p>Readers drop a message that comes after a later one of its publisher, as a copy. So one that the broker refused is
 * sent again only if nothing after it can have been stored. Not thread-safe.
 */
final class UnconfirmedMessages {
    private final Deque<Message> unsent = new ArrayDeque<>();
    private final NavigableMap<Long, Message> unconfirmed = new TreeMap<>();
    private final NavigableMap<Long, Message> refused = new TreeMap<>();
    private long highestStored;

    void add(Message message) {
        unsent.add(message);
    }

    boolean isEmpty() {
        return unsent.isEmpty() && unconfirmed.isEmpty() && refused.isEmpty();
    }

    /** Whether any message waits for its result. Probes do not count, since nobody waits for them. */
    boolean hasMessages() {
        return Stream.of(unconfirmed.values(), refused.values(), unsent)
                .anyMatch(some ->
                        some.stream().anyMatch(message -> !message.stamp().isProbe()));
    }

    /** After a refusal, nothing more goes out on the same channel. */
    boolean hasNext() {
        return !unsent.isEmpty() && refused.isEmpty();
    }

    Message next(long tag) {
        Message message = unsent.remove();
        unconfirmed.put(tag, message);
        return message;
    }

    /** Returns the messages that are now stored. */
    List<Message> confirm(long tag, boolean multiple) {
        NavigableMap<Long, Message> stored = answered(tag, multiple);
        if (!stored.isEmpty()) {
            highestStored = Math.max(highestStored, stored.lastKey());
        }
        return removeAll(stored.values());
    }

    void refuse(long tag, boolean multiple) {
        NavigableMap<Long, Message> answered = answered(tag, multiple);
        refused.putAll(answered);
        answered.clear();
    }

    /** For a message that the broker hands back, which it confirms all the same. */
    void refuse(Predicate<Message> returned) {
        unconfirmed.entrySet().stream()
                .filter(sent -> returned.test(sent.getValue()))
                .findFirst()
                .ifPresent(sent -> refuse(sent.getKey(), false));
    }

    private NavigableMap<Long, Message> answered(long tag, boolean multiple) {
        return unconfirmed.subMap(multiple ? 0 : tag, true, tag, true);
    }

    /** Whether there was a refusal, and the broker has answered for all that followed it. */
    boolean awaitsNewChannel() {
        return !refused.isEmpty() && unconfirmed.isEmpty();
    }

    /** Lines up what was sent for the next channel, and returns what cannot be sent again. */
    List<Message> rewind() {
        long mayBeStored = Math.max(highestStored, unconfirmed.isEmpty() ? 0 : unconfirmed.lastKey());
        List<Message> overtaken = removeAll(refused.headMap(mayBeStored).values());
        removeAll(refused.descendingMap().values()).forEach(unsent::addFirst);
        removeAll(unconfirmed.descendingMap().values()).forEach(unsent::addFirst);
        highestStored = 0;
        return overtaken;
    }

    List<Message> removeSent() {
        var removed = new ArrayList<>(removeAll(refused.values()));
        removed.addAll(removeAll(unconfirmed.values()));
        return removed;
    }

    /** Removes the oldest messages, for as long as they match. */
    List<Message> removeWhile(Predicate<Message> overdue) {
        var removed = new ArrayList<Message>();
        for (Collection<Message> messages : List.of(refused.values(), unconfirmed.values(), unsent)) {
            for (var oldest = messages.iterator(); oldest.hasNext(); oldest.remove()) {
                Message message = oldest.next();
                if (!overdue.test(message)) {
                    break;
                }
                removed.add(message);
            }
        }
        return removed;
    }

    private static List<Message> removeAll(Collection<Message> messages) {
        List<Message> removed = List.copyOf(messages);
        messages.clear();
        return removed;
    }
}
