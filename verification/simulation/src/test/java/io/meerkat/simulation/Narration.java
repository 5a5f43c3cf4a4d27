package io.meerkat.simulation;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import io.meerkat.model.event.Reading;
import io.meerkat.replication.testing.SimulatedSite;
import io.meerkat.replication.testing.World;
import org.slf4j.LoggerFactory;

/** When one seed is replayed, puts the services' logs and the receivers' records into its story, at simulated times. */
final class Narration extends AppenderBase<ILoggingEvent> implements AutoCloseable {
    static final Long SEED = Long.getLong("seed");

    private final ch.qos.logback.classic.Logger logger =
            (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("io.meerkat");
    private final World world;

    private Narration(World world) {
        this.world = world;
    }

    static Narration of(SimulatedSite site) {
        var narration = new Narration(site.world);
        if (SEED != null) {
            narration.start();
            site.broker.watch(entry -> narration.stored(Wire.decode(entry.body())));
            narration.logger.setLevel(ch.qos.logback.classic.Level.INFO);
            narration.logger.addAppender(narration);
        }
        return narration;
    }

    @Override
    protected void append(ILoggingEvent event) {
        world.tell("    " + world.running() + ": " + event.getFormattedMessage());
    }

    private void stored(Message message) {
        if (message instanceof LogRecord.EventBatch batch) {
            world.tell("      log: " + describe(batch));
        } else if (message instanceof LogRecord.Spooled spooled) {
            world.tell("      log: " + spooled.stamp().receiver().substring(0, 4) + " spooled "
                    + spooled.batches().stream()
                            .filter(batch -> !batch.readings().isEmpty())
                            .map(Narration::describe)
                            .toList()
                    + (spooled.more() ? " and has more" : ""));
        }
    }

    private static String describe(LogRecord.EventBatch batch) {
        return batch.stamp().receiver().substring(0, 4) + "#" + batch.firstSequence() + " at "
                + (batch.stamp().wall() - World.EPOCH)
                + batch.readings().stream().map(Reading::id).toList();
    }

    @Override
    public void close() {
        logger.detachAppender(this);
    }
}
