/** Publishes to and consumes from users' AMQP brokers. The bus between the services has its own client. */
@NullMarked
package io.meerkat.connectors.amqp;

import org.jspecify.annotations.NullMarked;
