package io.meerkat.engine.context;

import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.expression.Builtin;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.FieldReader;
import io.meerkat.model.expression.Lowering;
import io.meerkat.model.expression.Term;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compiles the expressions of a condition rule. A field that the current event lacks takes its last value, from an
 * earlier event of the key, if that is no older than the rule's {@code carry}.
 */
public final class LastValueTerms extends Lowering<RuleFrame> {
    private final Lowering<RuleFrame> single;
    private final long carryMillis;

    /** {@code single} compiles the parts that look at one event only. */
    private LastValueTerms(Lowering<RuleFrame> single, long carryMillis) {
        super(single::lower);
        this.single = single;
        this.carryMillis = carryMillis;
    }

    public static Lowering<RuleFrame> over(Lowering<RuleFrame> single, long carryMillis) {
        return carryMillis == 0 ? single : new LastValueTerms(single, carryMillis);
    }

    /**
     * Returns whether the expression is {@code has} or {@code default}. Those look at the event itself, never at last
     * values.
     */
    public static boolean testsPresence(Expr expr) {
        return expr instanceof Expr.Call call && (call.function() == Builtin.HAS || call.function() == Builtin.DEFAULT);
    }

    @Override
    public Term<RuleFrame> lower(Expr expr) {
        if (expr instanceof Expr.Field field && !field.path().isBuiltIn()) {
            return new LastValue(field.path(), carryMillis);
        }
        if (expr instanceof Expr.Previous previous && !previous.path().isBuiltIn()) {
            return asOfLastReading(expr, single.lower(expr));
        }
        if (testsPresence(expr)) {
            return single.lower(expr);
        }
        return isComparison(expr) ? asOfLastReading(expr, super.lower(expr)) : super.lower(expr);
    }

    /**
     * Compiles one side of a comparison with a constant, so that it has the value that it would have in the comparison.
     */
    public static Term<RuleFrame> lowerOperand(Lowering<RuleFrame> lowering, Expr operand) {
        Term<RuleFrame> term = lowering.lower(operand);
        return lowering instanceof LastValueTerms lastValues ? lastValues.asOfLastReading(operand, term) : term;
    }

    /**
     * Makes a term that uses {@code prev(x)} keep its result on an event without {@code x}. The term is then evaluated
     * on the last event that had {@code x}.
     */
    private Term<RuleFrame> asOfLastReading(Expr expr, Term<RuleFrame> term) {
        FieldReader[] fields = previousIn(expr).distinct().map(FieldReader::new).toArray(FieldReader[]::new);
        return fields.length == 0 ? term : new AsOfLastReading(term, fields, carryMillis);
    }

    /** Returns whether the expression is a comparison that uses {@code prev} and more than one field. */
    static boolean comparesPreviousWithOthers(Expr expr) {
        return isComparison(expr)
                && previousIn(expr).findAny().isPresent()
                && Stream.concat(previousIn(expr), expr.fields())
                                .filter(path -> !path.isBuiltIn())
                                .distinct()
                                .count()
                        > 1;
    }

    private static boolean isComparison(Expr expr) {
        return expr instanceof Expr.Compare
                || expr instanceof Expr.In
                || (expr instanceof Expr.Call && expr.type() == Expr.Type.BOOLEAN);
    }

    private static Stream<FieldPath> previousIn(Expr expr) {
        if (expr instanceof Expr.Previous previous) {
            return Stream.of(previous.path()).filter(path -> !path.isBuiltIn());
        }
        return expr instanceof Expr.Window
                ? Stream.empty()
                : expr.operands().stream().flatMap(LastValueTerms::previousIn);
    }

    private static final class LastValue implements Term<RuleFrame> {
        private final FieldReader reader;

        /** Older events have a reader of their own, because a reader is fast only while it keeps meeting one layout. */
        private final FieldReader olderReader;

        private final Predicate<Event> hasField;
        private final long carryMillis;

        LastValue(FieldPath path, long carryMillis) {
            this.reader = new FieldReader(path);
            this.olderReader = new FieldReader(path);
            this.hasField = olderReader::isIn;
            this.carryMillis = carryMillis;
        }

        @Override
        public @Nullable Object value(RuleFrame frame) {
            Event event = frame.event();
            Object value = event == null ? null : reader.value(event, 0);
            Event older = value == null ? carriedEvent(frame) : null;
            return older == null ? value : olderReader.value(older, 0);
        }

        @Override
        public double number(RuleFrame frame) {
            Event event = frame.event();
            double number = event == null ? Double.NaN : reader.number(event, 0);
            Event older = Double.isNaN(number) ? carriedEvent(frame) : null;
            return older == null ? number : olderReader.number(older, 0);
        }

        private @Nullable Event carriedEvent(RuleFrame frame) {
            Event event = frame.event();
            KeptEvent kept = event == null || reader.isIn(event) ? null : frame.newest(hasField);
            return kept != null && frame.mayCarry(kept, carryMillis) ? kept.event() : null;
        }
    }

    private static final class AsOfLastReading implements Term<RuleFrame> {
        private final Term<RuleFrame> term;
        private final FieldReader[] fields;
        private final long carryMillis;
        private final RuleFrame earlier = new RuleFrame();

        AsOfLastReading(Term<RuleFrame> term, FieldReader[] fields, long carryMillis) {
            this.term = term;
            this.fields = fields;
            this.carryMillis = carryMillis;
        }

        @Override
        public @Nullable Object value(RuleFrame frame) {
            RuleFrame reading = readingFrame(frame);
            return reading == null ? null : term.value(reading);
        }

        @Override
        public double number(RuleFrame frame) {
            RuleFrame reading = readingFrame(frame);
            return reading == null ? Double.NaN : term.number(reading);
        }

        private @Nullable RuleFrame readingFrame(RuleFrame frame) {
            Event event = frame.event();
            KeptEvent kept = event == null || hasAField(event) ? null : frame.newest(this::hasAField);
            if (kept == null) {
                return frame;
            }
            return frame.mayCarry(kept, carryMillis) ? earlier.asOf(kept, frame) : null;
        }

        private boolean hasAField(Event event) {
            for (FieldReader field : fields) {
                if (field.isIn(event)) {
                    return true;
                }
            }
            return false;
        }
    }
}
