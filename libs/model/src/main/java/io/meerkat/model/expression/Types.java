package io.meerkat.model.expression;

import io.meerkat.model.value.Values;
import java.util.List;

/**
 * Checks the types in an expression. One that can never have a value, such as a sum with text in it, is refused, since
 * its rule would never fire.
 */
final class Types {
    private Types() {}

    static Expr condition(Expr expr, Token at) {
        if (expr.type() != Expr.Type.BOOLEAN && expr.type() != Expr.Type.ANY) {
            throw at.error(expr.text() + " is not true or false; compare it with something");
        }
        return expr;
    }

    static Expr number(Expr expr, Token at) {
        if (expr.type() == Expr.Type.BOOLEAN || isWord(expr)) {
            throw at.error(expr.text() + " is not a number"
                    + (expr.type() == Expr.Type.TEXT ? ", and text is never ordered or added" : ""));
        }
        return expr;
    }

    static void comparable(Expr left, Expr right, Token at) {
        if (clash(left, right) || clash(right, left)) {
            throw at.error(left.text() + " and " + right.text() + " can never be compared");
        }
    }

    static Expr.Type ofArithmetic(char operator, Expr.Type left, Expr.Type right) {
        if (operator == '+' || operator == '-') {
            if (left == Expr.Type.TIME && right == Expr.Type.TIME) {
                return operator == '-' ? Expr.Type.DURATION : Expr.Type.NUMBER;
            }
            if (left == Expr.Type.TIME || (right == Expr.Type.TIME && operator == '+')) {
                return Expr.Type.TIME;
            }
            return left == Expr.Type.DURATION && right == Expr.Type.DURATION ? Expr.Type.DURATION : Expr.Type.NUMBER;
        }
        return Expr.Type.NUMBER;
    }

    static Expr.Type ofCall(Builtin function, List<Expr> arguments, Token at) {
        Expr.Type first = arguments.get(0).type();
        return switch (function) {
            case DEFAULT -> first == arguments.get(1).type() ? first : Expr.Type.ANY;
            case ABS, ROUND -> {
                arguments.forEach(argument -> number(argument, at));
                yield first == Expr.Type.DURATION ? first : Expr.Type.NUMBER;
            }
            case HAS, STARTS_WITH, ENDS_WITH, CONTAINS -> Expr.Type.BOOLEAN;
        };
    }

    private static boolean clash(Expr one, Expr other) {
        return (one.type().isNumeric() && isWord(other))
                || (one.type() == Expr.Type.BOOLEAN
                        && other.type() != Expr.Type.BOOLEAN
                        && other.type() != Expr.Type.ANY);
    }

    private static boolean isWord(Expr expr) {
        return expr instanceof Expr.Literal literal
                && literal.type() == Expr.Type.TEXT
                && Double.isNaN(Values.toNumber(literal.value()));
    }
}
