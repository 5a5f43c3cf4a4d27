/** The producer's one writer to its database, and the messages that it owes the bus. */
@NullMarked
package io.meerkat.producer.ledger;

import org.jspecify.annotations.NullMarked;
