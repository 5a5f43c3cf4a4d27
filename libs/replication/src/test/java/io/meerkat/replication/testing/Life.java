package io.meerkat.replication.testing;

import io.meerkat.host.Host;
import io.meerkat.host.Worker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** One life of one simulated process, which can be frozen or killed. */
public final class Life implements Host {
    private static final long RETRY_MILLIS = 1_000;

    /** Unwinds the step in which the process dies. */
    static final class Death extends Error {
        private static final long serialVersionUID = 1L;

        Death() {
            super("killed", null, false, false);
        }
    }

    private final World world;
    private final String name;
    private final long bornAt;
    private final Queue<Runnable> deferred = new ArrayDeque<>();
    private final List<Runnable> mourners = new ArrayList<>();
    private final List<Throwable> faults = new ArrayList<>();
    private long skew;
    private boolean dead;
    private boolean frozen;
    private int effectsLeft = -1;

    public Life(World world, String name) {
        this.world = world;
        this.name = name;
        this.bornAt = world.now();
    }

    public String name() {
        return name;
    }

    @Override
    public long wall() {
        return World.EPOCH + world.now() + skew;
    }

    @Override
    public long elapsed() {
        return world.now() - bornAt;
    }

    @Override
    public String newId() {
        return HexFormat.of().toHexDigits(world.random().nextLong());
    }

    @Override
    public Worker worker(String workerName, LongSupplier step) {
        return new Turns(step);
    }

    /** Sets the wall clock this far ahead of the right time. */
    public void skew(long millis) {
        skew = millis;
    }

    public boolean isRunning() {
        return !dead && !frozen;
    }

    public boolean isDead() {
        return dead;
    }

    /** What its workers and handlers have thrown. */
    public List<Throwable> faults() {
        return faults;
    }

    /** Runs work inside the process: later if that is frozen, and never if it is dead. */
    public void after(long millis, Runnable work) {
        world.after(millis, () -> run(work));
    }

    public void freeze() {
        frozen = true;
    }

    public void thaw() {
        frozen = false;
        while (isRunning() && !deferred.isEmpty()) {
            run(deferred.remove());
        }
    }

    public void kill() {
        if (!dead) {
            dead = true;
            mourners.forEach(Runnable::run);
        }
    }

    /** Has it die in the middle of a step, just before or after one of the next things that it does to the world. */
    public void killWithin(int effects) {
        effectsLeft = world.random().nextInt(2 * effects);
    }

    public void onDeath(Runnable mourner) {
        mourners.add(mourner);
    }

    /** Does something that others can see. */
    public <T> T effect(Supplier<T> effect) {
        dieIfDue();
        T result = effect.get();
        dieIfDue();
        return result;
    }

    private void dieIfDue() {
        if (dead || (effectsLeft >= 0 && effectsLeft-- == 0)) {
            kill();
            throw new Death();
        }
    }

    private void run(Runnable work) {
        if (frozen && !dead) {
            deferred.add(work);
        } else if (!dead) {
            world.running(name);
            try {
                work.run();
            } catch (Death e) {
                kill();
            }
        }
    }

    private final class Turns implements Worker {
        private final LongSupplier step;
        private boolean running;
        private long plan;
        private long dueAt = Long.MAX_VALUE;
        private String failure;

        Turns(LongSupplier step) {
            this.step = step;
        }

        @Override
        public void start() {
            running = true;
            wake();
        }

        @Override
        public void wake() {
            if (failure == null) {
                stepIn(0);
            }
        }

        @Override
        public Optional<String> failure() {
            return Optional.ofNullable(failure);
        }

        @Override
        public void close() {
            running = false;
        }

        @Override
        public void closeAndDrain(Duration patience, BooleanSupplier lastStep) {
            close();
            boolean unused = lastStep.getAsBoolean();
        }

        private void stepIn(long millis) {
            long pause = Math.min(millis, Integer.MAX_VALUE);
            if (running && world.now() + pause < dueAt) {
                dueAt = world.now() + pause;
                long planned = ++plan;
                after(pause, () -> {
                    if (running && planned == plan) {
                        takeStep();
                    }
                });
            }
        }

        private void takeStep() {
            dueAt = Long.MAX_VALUE;
            failure = null;
            try {
                stepIn(step.getAsLong());
            } catch (RuntimeException e) {
                faults.add(e);
                failure = e.toString();
                stepIn(RETRY_MILLIS);
            }
        }
    }
}
