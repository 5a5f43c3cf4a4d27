package io.meerkat.engine.guard;

import io.meerkat.engine.context.Carrying;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.store.LayoutCache;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Lowering;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/**
 * Finds the targets, such as rules, of which some guard may hold for an event. It may find too many, never too few. Each
 * value that guards compare with constants is evaluated for all of them together.
 */
public final class GuardIndex {
    /** A clause that has a subject in common with more clauses than this leaves its rare ones to its rule. */
    private static final int MANY = 64;

    /** The branches that an event of one layout can hit, and the bits of the others' subjects. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and read for every event.
    private record Relevant(Branch[] branches, int unsaid) {}

    private final Branch[] branches;
    private final int[] bitsByTarget;
    private final LayoutCache<Relevant> byLayout = new LayoutCache<>(this::relevantTo, evicted -> {});
    private final Hits hits = new Hits();

    /**
     * Targets are numbered by their place in the list.
     *
     * @param single lowers what sees one event at a time
     * @param isAvailable tells the parts of an expression that the frames of its searches can evaluate
     */
    public GuardIndex(List<List<Guard>> targets, Lowering<RuleFrame> single, Predicate<Expr> isAvailable) {
        // A value that is too old for its rule is only unknown there, which never makes a condition true.
        Lowering<RuleFrame> carrying = Carrying.over(single, Long.MAX_VALUE);
        Map<String, Subject> known = new HashMap<>();
        Function<Clauses.Operand, Subject> subjects = operand -> known.computeIfAbsent(
                operand.name(), unused -> new Subject(operand, operand.carries() ? carrying : single));
        List<Branch.Clause> clauses = new ArrayList<>();
        Map<String, Integer> uses = new HashMap<>();
        bitsByTarget = new int[targets.size()];
        for (int target = 0; target < targets.size(); target++) {
            for (Guard guard : targets.get(target)) {
                for (List<Clauses.Atom> atoms : Clauses.of(guard, isAvailable)) {
                    clauses.add(new Branch.Clause(target, atoms, guard.fields()));
                    for (Clauses.Atom atom : atoms) {
                        uses.merge(atom.operand().name(), 1, Integer::sum);
                        bitsByTarget[target] |= subjects.apply(atom.operand()).bit;
                    }
                }
            }
        }
        branches = Branch.of(
                clauses.stream().map(clause -> withSharedAtoms(clause, uses)).toList(), subjects);
    }

    /** Searches for the frame's event, which has just come. */
    public Hits search(Event event, RuleFrame frame) {
        Relevant relevant = byLayout.get(event.data().names());
        return search(relevant.branches(), frame, relevant.unsaid(), Integer.MAX_VALUE);
    }

    /** Searches when something other than the frame's event has changed. */
    public Hits searchAgain(RuleFrame frame) {
        return search(branches, frame, 0, Integer.MAX_VALUE);
    }

    public boolean hitsAny(Event event, RuleFrame frame) {
        return search(byLayout.get(event.data().names()).branches(), frame, 0, 1)
                        .size()
                > 0;
    }

    /** The bits by which {@link Hits#unknown} stands for the values that a target's guards compare. */
    public int bitsOf(int target) {
        return bitsByTarget[target];
    }

    private Hits search(Branch[] among, RuleFrame frame, int unsaid, int enough) {
        hits.begin(unsaid, enough);
        for (Branch branch : among) {
            branch.search(frame, hits);
        }
        return hits;
    }

    private Relevant relevantTo(List<String> layout) {
        List<Branch> relevant = new ArrayList<>();
        int unsaid = 0;
        for (Branch branch : branches) {
            if (branch.fields == null || layout.stream().anyMatch(branch.fields::contains)) {
                relevant.add(branch);
            } else {
                unsaid |= branch.bits;
            }
        }
        return new Relevant(relevant.toArray(Branch[]::new), unsaid);
    }

    /** A thousand rules that each add a test of their own to a common one would otherwise have a branch each. */
    private static Branch.Clause withSharedAtoms(Branch.Clause clause, Map<String, Integer> uses) {
        ToIntFunction<Clauses.Atom> sharing =
                atom -> uses.getOrDefault(atom.operand().name(), 0);
        int most = clause.atoms().stream().mapToInt(sharing).max().orElse(0);
        List<Clauses.Atom> kept = clause.atoms().stream()
                .filter(atom -> sharing.applyAsInt(atom) > 2 || most <= MANY)
                .sorted(Comparator.comparing(atom -> atom.operand().name()))
                .toList();
        return new Branch.Clause(clause.target(), kept, clause.fields());
    }
}
