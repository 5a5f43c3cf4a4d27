package io.meerkat.bus;

/** An exchange with one stream bound to it. */
public enum Topic {
    /** Everything that can change a decider: event batches, ticks, definitions and thresholds. */
    LOG,
    /** What deciders conclude: CLONE, TRANSITION, HALT and FINAL. */
    SIGNALS,
    /** Composite events, on their way to history and the sinks. */
    COMPOSITES
}
