package io.meerkat.receiver.subscriptions;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.meerkat.replication.testing.Life;
import io.meerkat.replication.testing.World;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class SubscriptionStatsTest {
    private final World world = new World(1);
    private final SubscriptionStats stats = new SubscriptionStats("flapping", new Life(world, "receiver"));
    private final Logger logger = (Logger) LoggerFactory.getLogger(SubscriptionStats.class);
    private final ListAppender<ILoggingEvent> log = new ListAppender<>();

    @BeforeEach
    void listen() {
        log.start();
        logger.addAppender(log);
    }

    @AfterEach
    void stopListening() {
        logger.detachAppender(log);
    }

    private List<String> lines() {
        return log.list.stream().map(ILoggingEvent::getFormattedMessage).toList();
    }

    @Test
    void aConnectionThatKeepsFailingLogsTenLinesAndLaterHowItEnded() {
        for (int i = 0; i < 1_000; i++) {
            stats.report(true, null);
            stats.report(false, "failure " + i);
            world.runFor(250);
        }
        assertThat(lines()).hasSize(10);

        world.runFor(Duration.ofMinutes(10).toMillis());
        stats.report(false, null);
        stats.report(false, null);

        assertThat(lines()).hasSize(11).last().asString().endsWith("failure 999");
    }
}
