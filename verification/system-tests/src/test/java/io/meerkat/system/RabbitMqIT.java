package io.meerkat.system;

import io.meerkat.bus.testing.TestBroker;
import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Replicas;
import io.meerkat.system.faults.Scenario;
import io.meerkat.system.faults.Table;
import io.meerkat.system.faults.Trial;
import io.meerkat.system.releases.EarlierReleases;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RabbitMqIT extends WholeSystem {
    RabbitMqIT() {
        super(new Replicas("rabbitmq", TestBroker::start));
    }

    @Nested
    @Tag("long")
    @Order(10)
    class KilledAndWithoutASnapshot extends KillAndRestart {
        KilledAndWithoutASnapshot() {
            super(site, false);
        }
    }

    @Nested
    @Tag("long")
    @Order(34)
    class Damaged extends DamagedDatabases {
        Damaged() {
            super(site);
        }
    }

    @Nested
    @Order(5)
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    class Releases extends EarlierReleases {
        Releases() {
            super(((Replicas) site.deployment())::broker);
        }
    }

    /** On the same processes and as many more as each scenario needs. */
    @Nested
    @Order(40)
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    class QuickFaults {
        private final Table table = new Table();

        @BeforeAll
        void takeSnapshots() {
            site.deployment().start(Deployment.OFTEN);
        }

        Stream<Scenario> quick() {
            return Scenario.ALL.stream().filter(Scenario::quick);
        }

        @ParameterizedTest(name = "{0}")
        @MethodSource("quick")
        void nothingIsMissedOrRepeated(Scenario scenario) {
            Trial.run(scenario, site, table);
        }

        @AfterAll
        void report() {
            System.out.println(table);
        }
    }
}
