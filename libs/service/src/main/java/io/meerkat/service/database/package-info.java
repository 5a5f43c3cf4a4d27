/** The process's H2 database: migrations, transactions that reach the disk, and bookmarks. */
@NullMarked
package io.meerkat.service.database;

import org.jspecify.annotations.NullMarked;
