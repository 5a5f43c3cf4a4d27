package io.meerkat.clustering.mqtt;

import io.meerkat.clustering.learners.LeaseHolder;
import io.meerkat.connectors.mqtt.MqttConnection;
import io.meerkat.host.Host;
import io.meerkat.learning.Learner;
import io.meerkat.learning.ThresholdVersion;
import io.meerkat.model.call.CallText;
import io.meerkat.model.definition.ModelDefinition;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each key's thresholds retained at its topic. It remembers only which keys are pending, and reads their values
 * as it sends them, so an outage costs no more memory however long it lasts. Only the worker may call a method that
 * does not say otherwise.
 */
final class BridgePublisher {
    private static final int WINDOW = 64;
    private static final long ASK_AGAIN_MILLIS = 30_000;

    /** @param gone whether the model no longer knows the key */
    private record Sending(String key, boolean gone, CompletableFuture<String> refusal) {}

    private final @Nullable CallText topic;
    private final LeaseHolder holder;
    private final Host host;
    private final Set<String> published;
    private final Set<String> refused = new LinkedHashSet<>();
    private final Deque<Sending> sending = new ArrayDeque<>();

    /** Guarded by this. */
    private final Set<String> pending = new LinkedHashSet<>();

    private final AtomicBoolean allPending = new AtomicBoolean();
    private volatile @Nullable String refusal;
    private @Nullable MqttConnection last;
    private boolean withdrawing;
    private long askAgainAt;

    /** With no topic, it does nothing. */
    BridgePublisher(@Nullable CallText topic, Set<String> published, LeaseHolder holder, Host host) {
        this.topic = topic;
        this.published = new TreeSet<>(published);
        this.holder = holder;
        this.host = host;
    }

    /** May be called from any thread. */
    synchronized void markPending(String key) {
        // Keys come and go during an outage, and the next connection sends all of them anyway.
        if (pending.size() >= Learner.MAX_KEYS) {
            markAllPending();
        } else if (topic != null) {
            pending.add(key);
        }
    }

    /** May be called from any thread. */
    void markAllPending() {
        allPending.set(true);
    }

    /** Says why the broker does not take some thresholds. May be called from any thread. */
    Optional<String> refusal() {
        return Optional.ofNullable(refusal);
    }

    /** Returns the keys for which the broker may hold a message that would have to be withdrawn. */
    Set<String> published() {
        return published;
    }

    void withdrawAll() {
        withdrawing = true;
        markAllPending();
    }

    @SuppressWarnings("ReferenceEquality") // Each connection is another object.
    void step(MqttConnection connection, ModelDefinition model) {
        if (topic == null) {
            return;
        }
        if (connection != last) {
            // The broker may have lost what it retained, and an earlier holder may have left anything unsent.
            last = connection;
            sending.clear();
            markAllPending();
        }
        while (!sending.isEmpty() && sending.element().refusal().isDone()) {
            settle(sending.remove());
        }
        if (allPending.getAndSet(false)) {
            add(withdrawing ? List.of() : holder.keys(model.name()));
            add(published);
        }
        if (!refused.isEmpty() && host.elapsed() >= askAgainAt) {
            askAgainAt = host.elapsed() + ASK_AGAIN_MILLIS;
            add(refused);
        }
        for (String key = peek(); key != null && sending.size() < WINDOW; key = peek()) {
            if (!send(key, topic, connection, model)) {
                return;
            }
        }
    }

    private boolean send(String key, CallText template, MqttConnection connection, ModelDefinition model) {
        // The key is removed first, so that a later change makes it pending again. Reading may wait for a fit, so
        // the lease is checked after it.
        remove(key);
        List<ThresholdVersion> versions = withdrawing ? List.of() : holder.versions(model.name(), key);
        if (!holder.lease().mayAct()) {
            add(List.of(key));
            return false;
        }
        published.add(key);
        CompletableFuture<String> result = connection.publish(
                template.render(slot -> slot.place().escape(key)), Payloads.write(model, key, versions), true);
        sending.add(new Sending(key, versions.isEmpty(), holder.worker().wokenBy(result)));
        return true;
    }

    private void settle(Sending sent) {
        if (sent.refusal().isCompletedExceptionally()) {
            return;
        }
        String reason = sent.refusal().getNow("");
        if (!reason.isEmpty()) {
            askAgainAt = host.elapsed() + ASK_AGAIN_MILLIS;
            refused.add(sent.key());
            refusal = "does not take the thresholds of " + refused.size() + (refused.size() == 1 ? " key: " : " keys: ")
                    + reason;
            return;
        }
        if (refused.remove(sent.key()) && refused.isEmpty()) {
            refusal = null;
        }
        if (sent.gone()) {
            published.remove(sent.key());
        } else {
            published.add(sent.key());
        }
    }

    private synchronized void add(Collection<String> keys) {
        pending.addAll(keys);
    }

    private synchronized void remove(String key) {
        pending.remove(key);
    }

    private synchronized @Nullable String peek() {
        return pending.isEmpty() ? null : pending.iterator().next();
    }
}
