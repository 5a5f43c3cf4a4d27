/** Publishes to and subscribes at users' MQTT brokers, on Netty's codec. */
@NullMarked
package io.meerkat.connectors.mqtt;

import org.jspecify.annotations.NullMarked;
