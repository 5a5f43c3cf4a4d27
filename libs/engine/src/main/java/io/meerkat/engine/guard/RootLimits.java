package io.meerkat.engine.guard;

import io.meerkat.model.event.Fields;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The root boxes of some branches, as a chain of limits on the slots of one layout of fields. A chain, since there are
 * mostly one or two, for which setting up a loop over arrays costs more than the comparisons.
 *
 * @param last whether it is the last limit of its branch
 */
record RootLimits(
        int slot,
        double low,
        double high,
        boolean last,
        @Nullable RootLimits next) {
    /** Ends a chain, and is no limit itself. */
    private static final RootLimits END = new RootLimits(0, 0, 0, true, null);

    /** Null if some branch limits none of the layout's fields. */
    @SuppressWarnings("ReferenceEquality") // Whether the chain has grown.
    static @Nullable RootLimits of(Branch[] branches, List<String> layout) {
        RootLimits chain = END;
        for (Branch branch : branches) {
            RootLimits longer = branch instanceof BoxTree tree ? tree.prependRootLimits(layout, chain) : chain;
            if (longer == chain) {
                return null;
            }
            chain = longer;
        }
        return chain;
    }

    /** Whether each branch has a limit that its value is outside of. */
    @SuppressWarnings("ShortCircuitBoolean") // Readings fall either way at random, so branches would be mispredicted.
    boolean exclude(Fields data) {
        boolean outside = false;
        for (RootLimits limit = this; limit.next != null; limit = limit.next) {
            double value = data.numberAt(limit.slot);
            outside |= value < limit.low | value > limit.high;
            if (limit.last) {
                if (!outside) {
                    return false;
                }
                outside = false;
            }
        }
        return true;
    }
}
