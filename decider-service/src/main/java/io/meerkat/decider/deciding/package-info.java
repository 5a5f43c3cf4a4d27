/** The engine as it runs: fed from the log, saved in snapshots, and heard on the signals exchange. */
@NullMarked
package io.meerkat.decider.deciding;

import org.jspecify.annotations.NullMarked;
