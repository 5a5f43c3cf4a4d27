package io.meerkat.simulation;

import io.meerkat.bus.Topic;
import io.meerkat.producer.testing.SimulatedProducer;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.testing.Connection;
import io.meerkat.replication.testing.Life;
import io.meerkat.replication.testing.Machine;
import io.meerkat.replication.testing.SimulatedSite;
import io.meerkat.replication.testing.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A seeded schedule of faults, in episodes that each end with every replica ready again. An episode stays within what
 * Meerkat promises to survive: it leaves one replica of each service alone, or else it leaves every disk alone.
 */
final class Faults {
    static final long LONGEST_TAIL_MILLIS = 8_000;
    private static final long HOUR = Duration.ofHours(1).toMillis();

    /** A time in which a machine, or with none the broker, could not do its work. */
    record Trouble(Machine machine, long from, long until) {}

    final List<Trouble> troubles = new ArrayList<>();
    final Map<String, Integer> counts = new TreeMap<>();
    final List<Long> tailsLostAt = new ArrayList<>();

    private final SimulatedSite site;
    private final World world;
    private final SplittableRandom random;
    private int unhealed;

    Faults(SimulatedSite site) {
        this.site = site;
        this.world = site.world;
        this.random = world.random();
    }

    void episode() {
        world.runFor(random.nextLong(2_000));
        switch (random.nextInt(10)) {
            case 0, 1, 2, 3 -> harmAllButOneOfEach(false);
            case 4 -> harmAllButOneOfEach(true);
            case 5 -> stopBroker(false);
            case 6 -> stopBroker(true);
            case 7 -> killEverything(false);
            case 8 -> killEverything(true);
            default -> setClocks();
        }
        site.await("the faults to end", () -> unhealed == 0);
        site.awaitReady();
        // Receipts, and a SYNC that a heartbeat has yet to set off.
        world.runFor(1_000);
        site.awaitReady();
    }

    private void harmAllButOneOfEach(boolean retention) {
        for (String service : Stage.SERVICES) {
            List<Machine> victims = new ArrayList<>(site.machines(service));
            victims.remove(random.nextInt(victims.size()));
            victims.stream()
                    .filter(victim -> random.nextInt(4) > 0)
                    .forEach(victim -> later(3_000, () -> harm(victim)));
        }
        if (retention) {
            world.runFor(5_000);
            note("retention", "keeps little more than a second of each stream");
            Stream.of(Topic.values()).forEach(topic -> site.broker.retainSegments(topic, 1_000));
            // A decider takes a snapshot before retention can drop what it would have to replay.
            site.machines("decider")
                    .forEach(decider -> decider.parts().followers().all().forEach(Follower::checkpointSoon));
            world.runFor(2_500);
        }
    }

    private void harm(Machine victim) {
        Life life = victim.life();
        Connection bus = victim.parts().bus();
        long millis = random.nextLong(100, 9_000);
        troubles.add(new Trouble(victim, world.now(), world.now() + millis));
        // A receiver's disk may hold the only copy of an event.
        switch (random.nextInt(
                victim.service().equals("receiver") ? 4 : victim.service().equals("producer") ? 7 : 5)) {
            case 5 -> {
                note("fill the disk", victim.name() + " for " + millis);
                SimulatedProducer.on(victim).full(true);
                heal(millis, () -> SimulatedProducer.on(victim).full(false));
            }
            case 6 -> {
                note("lose the database", victim.name() + " for " + millis);
                life.kill();
                SimulatedProducer.on(victim).history().wipe();
                heal(millis, victim::start);
            }
            case 0 -> {
                note("kill", victim.name() + " for " + millis);
                life.kill();
                heal(millis, victim::start);
            }
            case 1 -> {
                note("kill in mid-step", victim.name() + " for " + millis);
                life.killWithin(4);
                heal(millis, victim::start);
            }
            case 2 -> {
                note("freeze", victim.name() + " for " + millis);
                life.freeze();
                heal(millis, life::thaw);
            }
            case 3 -> {
                note("cut off", victim.name() + " for " + millis);
                bus.cut(true);
                heal(millis, () -> bus.cut(false));
            }
            default -> {
                note("wipe", victim.name() + " for " + millis);
                victim.wipe();
                heal(millis, victim::start);
            }
        }
    }

    private void stopBroker(boolean losingTails) {
        long millis = random.nextLong(3_000, random.nextInt(4) == 0 ? 25_000 : 8_000);
        note("stop the broker", "for " + millis);
        troubles.add(new Trouble(null, world.now(), world.now() + millis));
        site.broker.stop();
        if (losingTails) {
            loseTails();
        }
        heal(millis, site.broker::start);
        for (Machine machine : site.machines()) {
            if (random.nextInt(8) == 0) {
                later(millis, () -> {
                    note("restart in an outage", machine.name());
                    machine.start();
                });
            } else if (random.nextInt(8) == 0) {
                long down = millis + random.nextLong(3_000);
                note("die with the broker", machine.name() + " for " + down);
                troubles.add(new Trouble(machine, world.now(), world.now() + down));
                machine.life().kill();
                heal(down, machine::start);
            }
        }
    }

    private void killEverything(boolean power) {
        note(power ? "power cut" : "kill everything", "");
        long millis = random.nextLong(3_000, 6_000);
        troubles.add(new Trouble(null, world.now(), world.now() + millis));
        site.broker.stop();
        if (power) {
            loseTails();
        }
        heal(millis, site.broker::start);
        for (Machine machine : site.machines()) {
            long down = millis + random.nextLong(-3_000, 4_000);
            troubles.add(new Trouble(machine, world.now(), world.now() + down));
            machine.life().kill();
            heal(down, () -> {
                world.tell("start " + machine.name());
                machine.start();
            });
        }
    }

    private void loseTails() {
        tailsLostAt.add(world.now());
        boolean replaced = random.nextInt(6) == 0;
        for (Topic topic : Topic.values()) {
            long millis = replaced ? world.now() : random.nextLong(LONGEST_TAIL_MILLIS);
            note(replaced ? "replace a stream" : "lose a tail", topic + " " + millis);
            site.broker.loseTail(topic, millis);
        }
    }

    /** Any clock may be far out, so long as most receivers' are right. */
    private void setClocks() {
        List<Machine> receivers = site.machines("receiver");
        Machine wrongReceiver = receivers.size() > 2 ? receivers.get(random.nextInt(receivers.size())) : null;
        for (Machine machine : site.machines()) {
            if (machine.equals(wrongReceiver) || (!receivers.contains(machine) && random.nextBoolean())) {
                long skew = List.of(-World.EPOCH, -HOUR, HOUR, 400 * 24 * HOUR).get(random.nextInt(4));
                long millis = random.nextLong(2_000, 9_000);
                boolean reboot = random.nextBoolean();
                note(
                        reboot ? "boot with a wrong clock" : "set a clock",
                        machine.name() + " by " + skew + " for " + millis);
                machine.skew(skew);
                if (reboot) {
                    troubles.add(new Trouble(machine, world.now(), world.now()));
                    machine.start();
                }
                heal(millis, () -> machine.skew(0));
            }
        }
    }

    private void later(long within, Runnable fault) {
        heal(random.nextLong(within), fault);
    }

    private void heal(long millis, Runnable healing) {
        unhealed++;
        world.after(millis, () -> {
            healing.run();
            unhealed--;
        });
    }

    private void note(String fault, String details) {
        counts.merge(fault, 1, Integer::sum);
        world.tell(fault + " " + details);
    }
}
