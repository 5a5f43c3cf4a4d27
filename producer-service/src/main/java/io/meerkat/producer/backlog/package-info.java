/** The producer's working state, which is kept in memory over a journal on disk. */
@NullMarked
package io.meerkat.producer.backlog;

import org.jspecify.annotations.NullMarked;
