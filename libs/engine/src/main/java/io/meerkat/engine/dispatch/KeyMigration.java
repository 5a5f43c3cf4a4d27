package io.meerkat.engine.dispatch;

import io.meerkat.engine.context.KeptEvent;
import io.meerkat.engine.pattern.PatternHandler;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.model.event.Event;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries what is known of the keys from one partition to another, so that a change of rule forgets nothing that still holds. */
public final class KeyMigration {
    private KeyMigration() {}

    /** Gives a new partition the last values that its rules would have kept, as far as other partitions have them. */
    static void seed(Partition target, @Nullable Partition from, Collection<Partition> others) {
        List<Partition> donors = Stream.concat(
                        Stream.ofNullable(from),
                        others.stream().filter(other -> other.filter == null && !other.equals(from)))
                .filter(donor -> donor.shape.per().equals(target.shape.per())
                        && !Collections.disjoint(donor.shape.seen(), target.shape.seen()))
                .toList();
        donors.forEach(donor -> donor.keys().forEach(key -> takeValues(target, key, donor.equals(from))));
        for (ClockedKey key : target.keys()) {
            key.replan(target.plan, from != null && donors.contains(from) ? from.find(key.id()) : null);
            target.reschedule(key);
        }
    }

    /**
     * Hands the keys' states to a rule's next version. A hold, an alarm or a silence is left behind if the new filter passes
     * none of its key's last values, since nothing could then end it.
     */
    public static void move(RuleHandler<?> before, Partition from, RuleHandler<?> next, Partition to) {
        // What other rules share there has seen other events, and must stay as it is.
        Set<String> ownSlots = to.plan.slotsOnlyOf(next.rule().definition());
        boolean alone = to.handlers().size() == 1 && to.guests == 0;
        for (ClockedKey key : from.keys()) {
            ClockedKey target = to.find(key.id());
            boolean goesAnyway = before.state(key) != null
                    && (before instanceof PatternHandler || !before.knows(key) || key.lastEvent() == null);
            if (target == null && (goesAnyway || (alone && key.held() > 0))) {
                target = to.ensureKey(key.id());
            }
            if (target != null && !from.equals(to)) {
                if (target.provisional) {
                    target.catchUpWith(key);
                }
                target.absorbHistory(key, to.plan, ownSlots::contains);
                if (alone) {
                    copyHeld(key, target);
                }
            }
            if (target != null) {
                next.takeOver(before, key, target);
                to.reschedule(target);
            }
        }
    }

    /** The key in a partition that has seen the same events, with whatever it lacked there. */
    static ClockedKey adopt(Partition target, ClockedKey key) {
        ClockedKey adopted = target.ensureKey(key.id());
        takeValues(target, key, true);
        adopted.catchUpWith(key);
        adopted.hearAs(key, key.silentSince());
        adopted.absorbHistory(key, target.plan, slot -> true);
        copyHeld(key, adopted);
        return adopted;
    }

    private static void copyHeld(ClockedKey from, ClockedKey to) {
        for (ClockedKey.Held held : from.held() == 0 ? List.<ClockedKey.Held>of() : from.unusual().held) {
            if (wants(to.partition, held.event(), true)
                    && to.unusual().held.stream()
                            .noneMatch(known -> known.event().equals(held.event()))) {
                to.hold(held);
            }
        }
    }

    private static void takeValues(Partition target, ClockedKey donor, boolean own) {
        Set<String> matched = Set.copyOf(target.shape.matched());
        for (KeptEvent sample : donor.samples()) {
            Event event = sample.event();
            if (wants(target, event, own) && (target.find(donor.id()) != null || hasRoom(target))) {
                ClockedKey key = target.ensureKey(donor.id());
                boolean isNewest = matched.contains(event.type()) && event.equals(donor.lastEvent());
                if (isNewest || key.provisional) {
                    key.catchUpWith(donor);
                }
                // A later event that the filter hides is no sign of life.
                if (isNewest || (matched.contains(event.type()) && key.heard() == Key.LONG_AGO)) {
                    key.hearAs(donor, isNewest ? donor.silentSince() : sample.time());
                }
                key.merge(donor.rearrange(sample, target.plan), matched, target.plan);
            }
        }
    }

    /** A filter that looks at the key's past cannot be asked afterwards, so only the rule's {@code own} events are taken to pass it. */
    private static boolean wants(Partition target, Event event, boolean own) {
        if (!target.shape.matched().contains(event.type())) {
            return target.shape.seen().contains(event.type());
        }
        return target.filterAsksThePast ? own : target.passes(event, null);
    }

    private static boolean hasRoom(Partition target) {
        return target.keys.size() < target.shape.maxKeys()
                && !target.moment.meter().isBursting();
    }
}
