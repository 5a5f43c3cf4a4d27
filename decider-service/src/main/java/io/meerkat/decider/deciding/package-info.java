/** Runs the engine: feeds it from the log, saves its snapshots, and publishes its FINALs to the producers. */
@NullMarked
package io.meerkat.decider.deciding;

import org.jspecify.annotations.NullMarked;
