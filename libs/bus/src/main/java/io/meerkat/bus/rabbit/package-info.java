/** The bus on RabbitMQ streams. */
@NullMarked
package io.meerkat.bus.rabbit;

import org.jspecify.annotations.NullMarked;
