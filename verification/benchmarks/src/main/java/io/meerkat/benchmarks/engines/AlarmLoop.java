package io.meerkat.benchmarks.engines;

import io.meerkat.benchmarks.engines.Job.Alarms;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The loop for {@link Alarms}. It has no timers: a raise is counted, with its true time, when its cause ends. */
final class AlarmLoop implements Contender.Session<Sample> {
    private static final long HOLD = Alarms.HOLD.toMillis();
    private static final long SILENCE = Job.Silence.LIMIT.toMillis();

    private final Alarms job;
    private final Map<String, Key> keys = new HashMap<>();
    private Tally tally = Tally.NONE;
    private long now;

    /** The limits ascend, so the rules whose conditions are true are always the first so many. */
    private final class Key {
        final long[] heldSince = new long[job.holds()];
        final int[] window = new int[Alarms.WINDOW];
        int holding;
        int meansOver;
        int count;
        int sum;
        int highInARow;
        long highSince;
        long heardAt = now;
    }

    AlarmLoop(Alarms job) {
        this.job = job;
    }

    @Override
    public void feed(List<Sample> samples) {
        for (Sample sample : samples) {
            now = sample.time();
            Key key = keys.computeIfAbsent(sample.key(), unused -> new Key());
            judgeHolds(key, sample.value());
            if (job.means() > 0) {
                judgeMeans(key, sample.value());
            }
            if (job.mixed()) {
                judgeRow(key, sample.value());
                end(key.heardAt + SILENCE);
                key.heardAt = now;
            }
        }
    }

    @Override
    public Tally tally() {
        for (Key key : keys.values()) {
            for (int rule = 0; rule < key.holding; rule++) {
                raise(key.heldSince[rule] + HOLD);
            }
            if (job.mixed()) {
                raise(key.heardAt + SILENCE);
            }
        }
        return tally;
    }

    private void judgeHolds(Key key, int value) {
        while (key.holding < job.holds() && value > Alarms.holdLimit(key.holding)) {
            key.heldSince[key.holding++] = now;
        }
        while (key.holding > 0 && value <= Alarms.holdLimit(key.holding - 1)) {
            end(key.heldSince[--key.holding] + HOLD);
        }
    }

    private void judgeMeans(Key key, int value) {
        int slot = key.count++ % Alarms.WINDOW;
        key.sum += value - key.window[slot];
        key.window[slot] = value;
        if (key.count < Alarms.WINDOW) {
            return;
        }
        double mean = key.sum / (double) Alarms.WINDOW;
        for (; key.meansOver < job.means() && mean > Alarms.meanLimit(key.meansOver); key.meansOver++) {
            tally = tally.plusRaise(now);
        }
        for (; key.meansOver > 0 && mean <= Alarms.meanLimit(key.meansOver - 1); key.meansOver--) {
            tally = tally.plusClear(now);
        }
    }

    private void judgeRow(Key key, int value) {
        key.highInARow = value > Alarms.HIGH ? key.highInARow % 3 + 1 : 0;
        if (key.highInARow == 1) {
            key.highSince = now;
        } else if (key.highInARow == 3) {
            tally = tally.plusMatch(key.highSince, now);
        }
    }

    private void raise(long deadline) {
        if (deadline <= now) {
            tally = tally.plusRaise(deadline);
        }
    }

    private void end(long deadline) {
        if (deadline <= now) {
            tally = tally.plusRaise(deadline).plusClear(now);
        }
    }
}
