/** Connections to users' AMQP brokers. The bus has its own. */
@NullMarked
package io.meerkat.connectors.amqp;

import org.jspecify.annotations.NullMarked;
