package io.meerkat.receiver.subscriptions;

/** How sure a holder can be that the subscriptions are still its own. */
enum Ownership {
    SURE,

    /** It has not been hearing the other receivers. Connecting would take a session back from its successor. */
    DOUBTFUL,

    /** And the log is out of its reach. It lets go of whatever a successor could not take by itself. */
    CUT_OFF
}
