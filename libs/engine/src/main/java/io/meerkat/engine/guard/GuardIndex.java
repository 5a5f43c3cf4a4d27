package io.meerkat.engine.guard;

import io.meerkat.engine.context.LastValueTerms;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.model.event.Fields;
import io.meerkat.model.expression.Lowering;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the targets, such as rules, that have a guard which may hold for an event. It may find too many, but never too
 * few. Each operand that guards compare with constants is evaluated for all the targets together.
 */
public final class GuardIndex {
    /**
     * If more clauses than this share one of a clause's operands, the clause's rarely used operands are not indexed.
     */
    private static final int WIDELY_SHARED = 64;

    /** The part of the index that the events of one layout can hit. */
    public final class Subset {
        private final Branch[] relevant;

        private final int absentOperands;

        /** The limits that the branches' root boxes put on top-level fields, or null if some branch has none. */
        private final @Nullable RootLimits rootLimits;

        private Subset(Predicate<Branch> isRelevant, List<String> layout) {
            relevant = Stream.of(branches).filter(isRelevant).toArray(Branch[]::new);
            absentOperands = Stream.of(branches)
                    .filter(isRelevant.negate())
                    .mapToInt(branch -> branch.bits)
                    .reduce(0, (all, bits) -> all | bits);
            rootLimits = RootLimits.of(relevant, layout);
        }

        /**
         * Returns whether an event of this layout is sure to hit nothing. That is true of most events, and needs no
         * frame.
         */
        public boolean rulesOut(Fields data) {
            return rootLimits != null && rootLimits.exclude(data);
        }

        /** Returns the bits of the operands that are left out because events of this layout lack their fields. */
        public int absentOperands() {
            return absentOperands;
        }

        /**
         * Searches for the frame's event, and may stop at {@code enough} hits. The next search overwrites the result.
         */
        public Hits search(RuleFrame frame, int enough) {
            hits.begin(enough);
            for (Branch branch : relevant) {
                branch.search(frame, hits);
            }
            return hits;
        }
    }

    private final Branch[] branches;
    private final int[] bitsByTarget;
    private final Hits hits = new Hits();

    /**
     * Builds an index. Each target is a list of guards, and is numbered by its place in {@code targets}.
     *
     * @param single compiles the expressions that use no last values
     */
    public GuardIndex(List<List<Guard>> targets, Lowering<RuleFrame> single) {
        // The index uses last values of any age. That can only add hits, because one that is too old for its rule is
        // unknown there, and unknown never makes a condition true.
        Lowering<RuleFrame> withLastValues = LastValueTerms.over(single, Long.MAX_VALUE);
        Map<String, GuardOperand> known = new HashMap<>();
        Function<Clauses.Operand, GuardOperand> operandOf = operand -> known.computeIfAbsent(
                operand.name(), unused -> new GuardOperand(operand, operand.carries() ? withLastValues : single));
        List<Branch.Clause> clauses = new ArrayList<>();
        Map<String, Integer> uses = new HashMap<>();
        bitsByTarget = new int[targets.size()];
        for (int target = 0; target < targets.size(); target++) {
            for (Guard guard : targets.get(target)) {
                for (List<Clauses.Atom> atoms : guard.clauses) {
                    clauses.add(new Branch.Clause(target, atoms, guard.fields));
                    for (Clauses.Atom atom : atoms) {
                        uses.merge(atom.operand().name(), 1, Integer::sum);
                        bitsByTarget[target] |= operandOf.apply(atom.operand()).bit;
                    }
                }
            }
        }
        branches = Branch.of(
                clauses.stream().map(clause -> withSharedAtoms(clause, uses)).toList(), operandOf);
    }

    /** Returns the subset to search when an event with these fields has just arrived. */
    public Subset subsetFor(List<String> layout) {
        return new Subset(branch -> branch.fields == null || layout.stream().anyMatch(branch.fields::contains), layout);
    }

    /** Returns the whole index, to search when a window or a {@code latest} has changed and no event has arrived. */
    public Subset whole() {
        return new Subset(branch -> true, List.of());
    }

    /** Returns the bits of the operands that a target's guards compare, for use with {@link Hits#unknown}. */
    public int bitsOf(int target) {
        return bitsByTarget[target];
    }

    /**
     * Drops the rarely used atoms of a clause that has a widely shared one. A thousand rules that each add a test of
     * their own to a common one would otherwise have a branch each.
     */
    private static Branch.Clause withSharedAtoms(Branch.Clause clause, Map<String, Integer> uses) {
        ToIntFunction<Clauses.Atom> sharing =
                atom -> uses.getOrDefault(atom.operand().name(), 0);
        int most = clause.atoms().stream().mapToInt(sharing).max().orElse(0);
        List<Clauses.Atom> kept = clause.atoms().stream()
                .filter(atom -> sharing.applyAsInt(atom) > 2 || most <= WIDELY_SHARED)
                .sorted(Comparator.comparing(atom -> atom.operand().name()))
                .toList();
        return new Branch.Clause(clause.target(), kept, clause.fields());
    }
}
