/** Clients of users' Kafka clusters. */
@NullMarked
package io.meerkat.connectors.kafka;

import org.jspecify.annotations.NullMarked;
