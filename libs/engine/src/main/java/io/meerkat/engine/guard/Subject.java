package io.meerkat.engine.guard;

import io.meerkat.engine.context.Carrying;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.model.event.Event;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.FieldReader;
import io.meerkat.model.expression.Lowering;
import io.meerkat.model.expression.Term;
import io.meerkat.model.value.Values;
import org.jspecify.annotations.Nullable;

/** A value that guards compare with constants, however many rules they are from. */
final class Subject {
    /** Stands for it in a set of subjects. Several may share one. */
    final int bit;

    private final Clauses.View view;
    private final int length;
    private final Term<RuleFrame> term;

    /** Set for a plain field, which most subjects are. */
    private final @Nullable FieldReader field;

    Subject(Clauses.Operand operand, Lowering<RuleFrame> lowering) {
        bit = 1 << operand.name().hashCode();
        view = operand.view();
        length = operand.length();
        term = Carrying.lowerOperand(lowering, operand.expr());
        field = view == Clauses.View.NUMBER && operand.expr() instanceof Expr.Field plain
                ? new FieldReader(plain.path())
                : null;
    }

    /** NaN if unknown. */
    double number(RuleFrame frame) {
        Event event = frame.event();
        double number = field == null || event == null ? Double.NaN : field.number(event, frame.time());
        return Double.isNaN(number) ? evaluate(frame) : number;
    }

    /** What it is looked up by, or null if it is unknown. */
    @Nullable
    Object value(RuleFrame frame) {
        if (view == Clauses.View.NUMBER) {
            double number = number(frame);
            return Double.isNaN(number) ? null : number + 0.0;
        }
        Object value = term.value(frame);
        String text = view == Clauses.View.TEXT && !(value instanceof String) ? null : Values.toText(value);

        if (text == null || view == Clauses.View.TEXT || text.length() < length) {
            return text;
        }
        return view == Clauses.View.START ? text.substring(0, length) : text.substring(text.length() - length);
    }

    private double evaluate(RuleFrame frame) {
        return view == Clauses.View.NUMBER
                ? term.number(frame)
                : switch (term.truth(frame)) {
                    case TRUE -> 1;
                    case FALSE -> 0;
                    case UNKNOWN -> Double.NaN;
                };
    }
}
