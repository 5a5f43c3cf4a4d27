/**
 * The binary encoding of snapshots. Each class of the engine writes its own state to a {@link SnapshotWriter}, and
 * reads it back in the same order from a {@link SnapshotReader}. {@code EngineSnapshots} sets the order of the classes.
 */
@NullMarked
package io.meerkat.engine.snapshot;

import org.jspecify.annotations.NullMarked;
