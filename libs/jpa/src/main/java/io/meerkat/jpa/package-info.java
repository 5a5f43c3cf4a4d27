/** Spring Data JPA for the two services that have records to query, the producer and the forwarder. */
@NullMarked
package io.meerkat.jpa;

import org.jspecify.annotations.NullMarked;
