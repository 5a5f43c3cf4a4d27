package io.meerkat.system.architecture.broken.standalone;

import io.meerkat.system.architecture.broken.decider.Decider;

/** May see a service. */
public interface Standalone {
    Decider downwards();
}
