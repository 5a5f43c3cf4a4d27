package io.meerkat.system.architecture.broken.storage;

import io.meerkat.system.architecture.broken.decider.Decider;
import org.springframework.core.io.Resource;

/** Storage that knows Spring, and one of its users. */
interface Storage {
    Resource framework();

    Decider service();
}
