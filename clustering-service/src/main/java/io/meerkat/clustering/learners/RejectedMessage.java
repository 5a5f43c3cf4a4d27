package io.meerkat.clustering.learners;

/**
 * An MQTT message that was set aside. Stored as JSON, so the components keep their names.
 *
 * @param number counts up from 1 for each model
 * @param id the same for every repeat of the message
 */
public record RejectedMessage(long number, String id, long time, String topic, String reason, String excerpt) {}
