package io.meerkat.connectors.core;

/** How sure a receiver can be that no other receiver has taken the subscriptions over. */
public enum Ownership {
    SURE,
    /** It has not heard from the other receivers lately, so connecting might take a session back from its successor. */
    DOUBTFUL,
    /** It cannot reach the log either, so it lets go of whatever a successor could not take over by itself. */
    CUT_OFF
}
