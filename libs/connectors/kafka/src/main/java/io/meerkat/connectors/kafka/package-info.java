/** Produces to and consumes from users' Kafka clusters. */
@NullMarked
package io.meerkat.connectors.kafka;

import org.jspecify.annotations.NullMarked;
