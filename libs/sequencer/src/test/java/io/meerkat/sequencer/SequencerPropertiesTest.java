package io.meerkat.sequencer;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.LogRecord.Tick;
import io.meerkat.sequencer.Senders.Sender;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class SequencerPropertiesTest {
    /** A machine's spool: all that its lives have accepted, and how much of that the log has. */
    private static final class Spool {
        final List<EventBatch> batches = new ArrayList<>();
        Sender session;
        int sent;
        boolean live = true;

        void keep(EventBatch batch, Senders site) {
            batches.add(batch);
            if (live) {
                sent++;
                site.write(batch.readings().isEmpty() ? new Tick(batch.stamp()) : batch);
            }
        }

        void sendSome(Random random) {
            int from = Math.max(0, sent - (random.nextInt(4) == 0 ? random.nextInt(20) : 0));
            sent = Math.min(batches.size(), sent + random.nextInt(25));
            live = sent == batches.size();
            session.drains(!live, batches.subList(from, sent));
        }
    }

    /** Three outages, in which receivers restart, and after which they send in pieces, with repeats and by turns. */
    private static List<String> play(Senders site, Random random, boolean wrongClocks) {
        List<Spool> spools = new ArrayList<>();
        for (int left = 1 + random.nextInt(4); left > 0; left--) {
            var spool = new Spool();
            spool.session = site.open(wrongClocks ? skew(random) : 0);
            spools.add(spool);
        }
        List<String> accepted = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
            for (int phase = 0; phase < 3; phase++) {
                boolean outage = phase == 1;
                int steps = outage ? 20 + random.nextInt(80) : 15;
                for (int step = 0; step < steps || (!outage && spools.stream().anyMatch(each -> !each.live)); step++) {
                    site.now += 50 + random.nextInt(400);
                    spools.forEach(spool -> spool.live &= !outage);
                    Spool one = spools.get(random.nextInt(spools.size()));
                    if (outage && random.nextInt(30) == 0) {
                        one.session = one.session.successor();
                    }
                    if (wrongClocks && random.nextInt(40) == 0) {
                        one.session.skew = skew(random);
                    }
                    accepted.add("e" + accepted.size());
                    one.keep(one.session.accept("e" + (accepted.size() - 1)), site);
                    for (Spool spool : spools) {
                        spool.keep(spool.session.spooledTick(), site);
                        if (!outage && !spool.live && (random.nextBoolean() || step % 10 == 9)) {
                            spool.sendSome(random);
                        }
                    }
                }
            }
        }
        site.tick(25, spools.stream().map(spool -> spool.session).toArray(Sender[]::new));
        return accepted;
    }

    private static long skew(Random random) {
        return new long[] {0, 0, random.nextInt(6_000) - 3_000, 3_600_000, -Senders.START}[random.nextInt(5)];
    }

    @Property(seed = "1", tries = 150, shrinking = ShrinkingMode.OFF)
    void eventsComeOutOnceAsTheyWereAcceptedAndAtTheirOwnTimes(@ForAll long seed) {
        var site = new Senders();
        List<String> accepted = play(site, new Random(seed), false);

        assertThat(site.sources()).isEqualTo(accepted);
        assertThat(site.withEvents())
                .allMatch(each -> each.now() == each.batch().stamp().wall() - Senders.START);
        assertThat(site.releases).noneMatch(each -> each.gap() > 0 || each.step() != 0 || each.straggler());
    }

    @Property(seed = "2", tries = 150, shrinking = ShrinkingMode.OFF)
    void withAnyClocksEachEventComesOnceAndTimeNeverGoesBack(@ForAll long seed) {
        var site = new Senders();
        List<String> accepted = play(site, new Random(seed), true);

        assertThat(site.sources().stream().sorted().toList())
                .isEqualTo(accepted.stream().sorted().toList());
        assertThat(site.releases.stream().map(Release::now).toList()).isSorted();
    }

    @Property(seed = "3", tries = 15, shrinking = ShrinkingMode.OFF)
    void aRestoreChangesNothing(@ForAll long seed) {
        var site = new Senders();
        play(site, new Random(seed), seed % 3 != 0);

        assertThat(site.releasesAcrossRestores()).isEqualTo(site.releases);
    }

    @Property(seed = "4", tries = 200)
    void rangesAgreeWithASetOfBits(@ForAll long seed) {
        var random = new Random(seed);
        var ranges = new Ranges();
        var bits = new BitSet();
        for (int i = 0; i < 30; i++) {
            int from = random.nextInt(100);
            int to = from + 1 + random.nextInt(6);
            ranges.add(from, to);
            bits.set(from, to);
        }

        assertThat(ranges.end()).isEqualTo(bits.length());
        for (int number = 0; number < 110; number++) {
            assertThat(ranges.contains(number)).isEqualTo(bits.get(number));
        }
    }
}
