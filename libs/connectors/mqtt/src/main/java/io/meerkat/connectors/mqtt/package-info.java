/** Connections to other people's MQTT brokers, for any kind of definition. {@link io.meerkat.connectors.mqtt.MqttLink} is the way in. */
@NullMarked
package io.meerkat.connectors.mqtt;

import org.jspecify.annotations.NullMarked;
