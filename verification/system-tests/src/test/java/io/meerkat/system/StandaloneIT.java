package io.meerkat.system;

import io.meerkat.system.deployment.OneProcess;
import io.meerkat.system.monitoring.Metrics;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;

class StandaloneIT extends WholeSystem {
    StandaloneIT() {
        super(new OneProcess());
    }

    @Nested
    @Order(3)
    class Monitored extends Metrics {
        Monitored() {
            super(site);
        }
    }

    @Nested
    @Order(10)
    class KilledAndWithoutASnapshot extends KillAndRestart {
        KilledAndWithoutASnapshot() {
            super(site, false);
        }
    }

    @Nested
    @Order(34)
    class Damaged extends DamagedDatabases {
        Damaged() {
            super(site);
        }
    }
}
