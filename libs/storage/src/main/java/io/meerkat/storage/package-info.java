/** Files that survive crashes and full disks: a log, snapshots, atomic replacement and a lock, on any file system. */
@NullMarked
package io.meerkat.storage;

import org.jspecify.annotations.NullMarked;
