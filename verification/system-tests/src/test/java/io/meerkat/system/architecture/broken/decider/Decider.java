package io.meerkat.system.architecture.broken.decider;

import io.meerkat.system.architecture.broken.standalone.Standalone;

/** A service that reaches up to the module that holds it, which also closes a cycle. */
public interface Decider {
    Standalone upwards();
}
