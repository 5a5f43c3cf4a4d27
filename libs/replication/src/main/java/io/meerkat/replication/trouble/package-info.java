/** How a service raises one of Meerkat's own alarms. */
@NullMarked
package io.meerkat.replication.trouble;

import org.jspecify.annotations.NullMarked;
