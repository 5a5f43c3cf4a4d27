package io.meerkat.engine.guard;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.context.RuleFrame;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A node of the guard index. Equalities lead through hash tables, and the ranges that remain end in a {@link BoxTree}.
 */
abstract sealed class Branch permits Branch.HashBranch, BoxTree {
    /** One clause of a target's guard, or the part that is still to be tested. Its atoms are in order of operand. */
    record Clause(
            int target, List<Clauses.Atom> atoms, @Nullable Set<String> fields) {}

    /** An event needs one of these fields to hit anything here. It is null if any event can. */
    final @Nullable Set<String> fields;

    /** The bits of the operands that this branch evaluates first. */
    final int bits;

    Branch(List<Clause> clauses, int bits) {
        this.bits = bits;
        this.fields = clauses.stream().anyMatch(clause -> clause.fields() == null)
                ? null
                : clauses.stream()
                        .flatMap(clause -> requireNonNull(clause.fields()).stream())
                        .collect(Collectors.toSet());
    }

    abstract void search(RuleFrame frame, Hits hits);

    /**
     * Builds the branches. Clauses share one if they test the same operand for equality first, or else if they limit
     * the same operands from the same sides.
     */
    static Branch[] of(List<Clause> clauses, Function<Clauses.Operand, GuardOperand> operandOf) {
        Map<String, List<Clause>> groups =
                clauses.stream().collect(Collectors.groupingBy(Branch::signature, TreeMap::new, Collectors.toList()));
        return groups.values().stream()
                .map(group -> equality(group.get(0))
                        .<Branch>map(atom -> new HashBranch(operandOf.apply(atom.operand()), group, operandOf))
                        .orElseGet(() -> BoxTree.over(group, operandOf)))
                .toArray(Branch[]::new);
    }

    private static Optional<Clauses.Atom> equality(Clause clause) {
        return clause.atoms().stream().filter(atom -> atom.value() != null).findFirst();
    }

    private static String signature(Clause clause) {
        return equality(clause)
                .map(atom -> "=" + atom.operand().name())
                .orElseGet(() -> clause.atoms().stream()
                        .map(atom -> atom.operand().name() + Double.isFinite(atom.low()) + Double.isFinite(atom.high()))
                        .distinct()
                        .collect(Collectors.joining("\n", "<", "")));
    }

    /** Looks up the value of one operand in a hash table, and searches the branches that it finds there. */
    static final class HashBranch extends Branch {
        private static final Branch[] NONE = {};

        private final GuardOperand operand;
        private final Map<Object, Branch[]> cases = new HashMap<>();

        HashBranch(GuardOperand operand, List<Clause> clauses, Function<Clauses.Operand, GuardOperand> operandOf) {
            super(clauses, operand.bit);
            this.operand = operand;
            Map<Object, List<Clause>> rests = new HashMap<>();
            for (Clause clause : clauses) {
                Clauses.Atom first = equality(clause).orElseThrow();
                List<Clauses.Atom> rest = new ArrayList<>(clause.atoms());
                rest.remove(first);
                rests.computeIfAbsent(requireNonNull(first.value()), unused -> new ArrayList<>())
                        .add(new Clause(clause.target(), rest, null));
            }
            rests.forEach((value, rest) -> cases.put(value, of(rest, operandOf)));
        }

        @Override
        void search(RuleFrame frame, Hits hits) {
            Object value = operand.value(frame);
            hits.unknown |= value == null ? bits : 0;
            for (Branch branch : cases.getOrDefault(value, NONE)) {
                branch.search(frame, hits);
            }
        }
    }
}
