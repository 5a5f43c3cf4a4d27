/** Who else is alive, what they say of themselves, and what time the site has. */
@NullMarked
package io.meerkat.replication.cluster;

import org.jspecify.annotations.NullMarked;
