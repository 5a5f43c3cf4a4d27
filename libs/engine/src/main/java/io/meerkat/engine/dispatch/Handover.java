package io.meerkat.engine.dispatch;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.alarm.SilenceHandler;
import io.meerkat.engine.context.Sample;
import io.meerkat.engine.rule.Handler;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Expr;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Carries what is known of the keys from one partition to another, so that a change of rule forgets nothing that still holds. */
public final class Handover {
    private Handover() {}

    /** Gives a new partition the last values that its rules would have kept, as far as other partitions have them. */
    static void seed(Partition target, @Nullable Partition from, Collection<Partition> others) {
        for (Partition donor : others) {
            if ((donor.equals(from) || donor.filter == null)
                    && donor.shape.per().equals(target.shape.per())
                    && !Collections.disjoint(donor.shape.seen(), target.shape.seen())) {
                donor.keys().forEach(key -> takeValues(target, key, donor.equals(from)));
            }
        }
        for (ClockedKey key : target.keys()) {
            boolean sameKeys = from != null && from.shape.per().equals(target.shape.per());
            key.replan(target.plan, sameKeys ? requireNonNull(from).find(key.id()) : null);
            target.reschedule(key);
        }
    }

    /** Hands every key's state to a rule's next version. */
    public static void move(Handler<?> before, Partition from, Handler<?> next, Partition to) {
        for (ClockedKey key : from.keys()) {
            // A silence is under way even without a state.
            if (before.state(key) != null
                    || (before.knows(key) && (before instanceof SilenceHandler || to.find(key.id()) != null))) {
                ClockedKey target = from.equals(to) ? key : adopt(to, key);
                if (!from.equals(to)) {
                    target.replan(to.plan, key);
                }
                next.takeOver(before, key, target);
                to.reschedule(target);
            }
        }
    }

    /** The key in another partition, with whatever it lacked there. */
    static ClockedKey adopt(Partition target, ClockedKey key) {
        ClockedKey adopted = target.ensureKey(key.id());
        takeValues(target, key, true);
        adopted.catchUpWith(key, true);
        adopted.absorbHistory(key, target.plan);
        return adopted;
    }

    /** A filter that looks at the key's past cannot be asked afterwards, so only the rule's {@code own} events are taken to pass it. */
    private static void takeValues(Partition target, ClockedKey donor, boolean own) {
        Expr filter = target.filter;
        boolean asksThePast = filter != null
                && filter.walk().anyMatch(part -> part instanceof Expr.Previous || part instanceof Expr.Latest);

        for (Sample sample : donor.samples()) {
            Event event = sample.event();
            boolean matched = target.shape.matched().contains(event.type());
            boolean wanted = matched
                    ? asksThePast ? own : target.passes(event, null)
                    : target.shape.seen().contains(event.type());
            if (wanted && (target.find(donor.id()) != null || hasRoom(target))) {
                ClockedKey key = target.ensureKey(donor.id());
                if (matched || key.provisional) {
                    key.catchUpWith(donor, matched);
                }
                key.merge(List.of(sample), Set.copyOf(target.shape.matched()), target.plan);
            }
        }
    }

    private static boolean hasRoom(Partition target) {
        return target.keys.size() < target.shape.maxKeys()
                && !target.moment.meter().isBursting();
    }
}
