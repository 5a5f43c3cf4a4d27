package io.meerkat.service.replication;

import io.meerkat.replication.following.Followers;
import org.springframework.context.SmartLifecycle;

/** Has Spring start and stop something that knows nothing of Spring, at the right point of the process's life. */
public final class PhasedLifecycle implements SmartLifecycle {
    /** Followers start before the port opens. They stop after the last request, and before the bus and the database. */
    public static final int FOLLOWERS = 1000;

    /** Work of this phase stops before the followers do, so peers go on hearing of it until it has ended. */
    public static final int AFTER_FOLLOWERS = FOLLOWERS + 1;

    private final int phase;
    private final Runnable start;
    private final Runnable stop;
    private volatile boolean running;

    private PhasedLifecycle(int phase, Runnable start, Runnable stop) {
        this.phase = phase;
        this.start = start;
        this.stop = stop;
    }

    static PhasedLifecycle of(Followers followers) {
        return new PhasedLifecycle(FOLLOWERS, followers::start, followers::stop);
    }

    public static PhasedLifecycle afterFollowers(Runnable start, Runnable stop) {
        return new PhasedLifecycle(AFTER_FOLLOWERS, start, stop);
    }

    @Override
    public void start() {
        start.run();
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        stop.run();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return phase;
    }
}
