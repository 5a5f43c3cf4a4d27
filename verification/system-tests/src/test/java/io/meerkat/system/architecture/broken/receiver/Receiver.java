package io.meerkat.system.architecture.broken.receiver;

import io.meerkat.system.architecture.broken.decider.Decider;

/** A service that sees another. */
interface Receiver {
    Decider fromService();
}
