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
 * Finds the targets, such as rules, of which some guard may hold for an event. It may find too many, never too few. Each
 * value that guards compare with constants is evaluated for all of them together.
 */
public final class GuardIndex {
    /** A clause that has a subject in common with more clauses than this leaves its rare ones to its rule. */
    private static final int WIDELY_SHARED = 64;

    /** The part of the index that the events of one layout can hit. */
    public final class Subset {
        private final Branch[] relevant;

        private final int absentOperands;

        /** The limits that the branches' roots put on plain fields, or null if some branch has none. */
        private final @Nullable RootLimits rootLimits;

        private Subset(Predicate<Branch> isRelevant, List<String> layout) {
            relevant = Stream.of(branches).filter(isRelevant).toArray(Branch[]::new);
            absentOperands = Stream.of(branches)
                    .filter(isRelevant.negate())
                    .mapToInt(branch -> branch.bits)
                    .reduce(0, (all, bits) -> all | bits);
            rootLimits = RootLimits.of(relevant, layout);
        }

        /** Whether an event of its layout is sure to hit nothing. Most are, and this needs no frame. */
        public boolean rulesOut(Fields data) {
            return rootLimits != null && rootLimits.exclude(data);
        }

        /** The bits of the other branches' subjects, of which such an event says nothing. */
        public int absentOperands() {
            return absentOperands;
        }

        /** It may stop once it has {@code enough} hits. The result is overwritten by the index's next search. */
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
     * Targets are numbered by their place in the list.
     *
     * @param single lowers what sees one event at a time
     *
     */
    public GuardIndex(List<List<Guard>> targets, Lowering<RuleFrame> single) {
        // A value that is too old for its rule is only unknown there, which never makes a condition true.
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

    /** For an event with these fields, which has just come. */
    public Subset subsetFor(List<String> layout) {
        return new Subset(branch -> branch.fields == null || layout.stream().anyMatch(branch.fields::contains), layout);
    }

    /** For when something other than the frame's event has changed. */
    public Subset whole() {
        return new Subset(branch -> true, List.of());
    }

    /** The bits by which {@link Hits#unknown} stands for the values that a target's guards compare. */
    public int bitsOf(int target) {
        return bitsByTarget[target];
    }

    /** A thousand rules that each add a test of their own to a common one would otherwise have a branch each. */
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
