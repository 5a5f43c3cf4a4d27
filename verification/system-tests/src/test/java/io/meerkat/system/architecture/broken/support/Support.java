package io.meerkat.system.architecture.broken.support;

import io.meerkat.system.architecture.broken.decider.Decider;

/** A library that sees a service. */
interface Support {
    Decider fromLibrary();
}
