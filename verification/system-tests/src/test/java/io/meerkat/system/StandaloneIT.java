package io.meerkat.system;

import io.meerkat.system.deployment.OneProcess;

class StandaloneIT extends WholeSystem {
    StandaloneIT() {
        super(new OneProcess());
    }
}
