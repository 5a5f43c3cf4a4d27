/** The process's H2 database: migrations, transactions that reach the disk, and bookmarks. */
@NullMarked
package io.meerkat.support.storage;

import org.jspecify.annotations.NullMarked;
