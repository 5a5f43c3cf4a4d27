package io.meerkat.backtest;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Conditions and silences as docs/rules.md and docs/expressions.md tell them, sharing no code with the engine. It steps
 * through every second, and works each value out afresh from the plain list of a key's events.
 *
 * <p>Times are seconds of the day, and durations are seconds. A value is a {@link BigDecimal}, a text, a truth value, or
 * null for unknown. Rules watch events of type {@code t}, and {@code latest} names type {@code u}.
 */
final class AlarmOracle {
    /** {@code data} tells a field that is lacking from one that is null. */
    record Sample(String type, String source, int time, Map<String, Object> data) {
        /** Null if the event lacks that field. */
        String key(String per) {
            return per.equals("source") ? source : (String) data.get(per);
        }
    }

    /** Open from the first time to just before the second, across midnight if need be. */
    record Schedule(LocalTime from, LocalTime to) {
        boolean isOpen(int time) {
            boolean started = time >= from.toSecondOfDay();
            boolean ended = time >= to.toSecondOfDay();
            return from.isBefore(to) ? started && !ended : started || !ended;
        }
    }

    /** The filter and the schedule may be null. A {@code remind} of 0 is never. */
    record Rule(String name, String per, Expr filter, Schedule active, int cooldown, int remind, Form form) {}

    sealed interface Form {}

    /** {@code clear} may be null. */
    record Condition(Expr when, int hold, Expr clear, int clearFor, int carry) implements Form {}

    record Silence(int silentFor, List<String> expect) implements Form {}

    /** An expression, which prints as a rule spells it. */
    sealed interface Expr {
        Object value(View view);

        default List<Expr> parts() {
            return List.of();
        }

        /** Itself and all that is inside it. */
        default Stream<Expr> nodes() {
            return Stream.concat(Stream.of(this), parts().stream().flatMap(Expr::nodes));
        }
    }

    /**
     * What an expression sees at the time {@code now}.
     *
     * @param events the key's events that passed the filter, up to the one that is judged
     * @param others the key's events of the type that {@code latest} names
     */
    record View(List<Sample> events, List<Sample> others, int now, int carry) {
        Sample current() {
            return events.get(events.size() - 1);
        }

        View withoutCarry() {
            return new View(events, others, now, 0);
        }

        /** The view that an earlier event had. */
        View asOf(int index) {
            return new View(
                    events.subList(0, index + 1), others, events.get(index).time(), carry);
        }

        /** The index of the event that gives a field its value, or -1. */
        int supplierOf(String field) {
            int last = events.size() - 1;
            for (int i = last; i >= 0; i--) {
                if (events.get(i).data().containsKey(field)) {
                    return i == last || (carry > 0 && now - events.get(i).time() <= carry) ? i : -1;
                }
            }
            return -1;
        }
    }

    record Constant(Object constant) implements Expr {
        @Override
        public Object value(View view) {
            return constant;
        }

        @Override
        public String toString() {
            return constant instanceof String ? "\"" + constant + "\"" : constant.toString();
        }
    }

    record Source() implements Expr {
        @Override
        public Object value(View view) {
            return view.current().source();
        }

        @Override
        public String toString() {
            return "source";
        }
    }

    record Field(String name) implements Expr {
        @Override
        public Object value(View view) {
            int supplier = view.supplierOf(name);
            return supplier < 0 ? null : view.events().get(supplier).data().get(name);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    record Prev(Field field) implements Expr {
        @Override
        public Object value(View view) {
            for (int i = view.events().size() - 2; i >= 0; i--) {
                Object earlier = view.events().get(i).data().get(field.name());
                if (earlier != null) {
                    return earlier;
                }
            }
            return null;
        }

        @Override
        public List<Expr> parts() {
            return List.of(field);
        }

        @Override
        public String toString() {
            return "prev(" + field + ")";
        }
    }

    /** An {@code age} of 0 is no limit. */
    record Latest(String field, int age) implements Expr {
        @Override
        public Object value(View view) {
            Sample newest = newest(view);
            boolean gone = newest == null || (age > 0 && view.now() - newest.time() >= age);
            return gone ? null : newest.data().get(field);
        }

        boolean expiresNow(View view) {
            Sample newest = newest(view);
            return age > 0 && newest != null && newest.time() + age == view.now();
        }

        private static Sample newest(View view) {
            return view.others().isEmpty()
                    ? null
                    : view.others().get(view.others().size() - 1);
        }

        @Override
        public String toString() {
            return "latest(\"u\"" + (age > 0 ? ", " + age + "s" : "") + ")." + field;
        }
    }

    record Has(Expr operand) implements Expr {
        @Override
        public Object value(View view) {
            return operand.value(view.withoutCarry()) != null;
        }

        @Override
        public List<Expr> parts() {
            return List.of(operand);
        }

        @Override
        public String toString() {
            return "has(" + operand + ")";
        }
    }

    record Default(Expr operand, Constant otherwise) implements Expr {
        @Override
        public Object value(View view) {
            return Objects.requireNonNullElse(operand.value(view.withoutCarry()), otherwise.constant());
        }

        @Override
        public List<Expr> parts() {
            return List.of(operand);
        }

        @Override
        public String toString() {
            return "default(" + operand + ", " + otherwise + ")";
        }
    }

    /** The last {@code size} values, or if it is {@code timed} those of the last {@code size} seconds. */
    record Window(String summary, Expr operand, int size, boolean timed) implements Expr {
        @Override
        public Object value(View view) {
            List<Object> values = IntStream.range(0, view.events().size())
                    .filter(i -> !timed || view.now() - view.events().get(i).time() < size)
                    .mapToObj(i -> entry(view, i))
                    .filter(Objects::nonNull)
                    .toList();
            if (timed) {
                return summarize(values);
            }
            return values.size() < size ? null : summarize(values.subList(values.size() - size, values.size()));
        }

        boolean losesAValueNow(View view) {
            return timed
                    && IntStream.range(0, view.events().size())
                            .anyMatch(i -> view.events().get(i).time() + size == view.now() && entry(view, i) != null);
        }

        private Object entry(View view, int index) {
            Object value = operand.value(view.asOf(index).withoutCarry());
            return summary.equals("count") || summary.equals("changes") ? value : number(value);
        }

        private BigDecimal summarize(List<Object> values) {
            int count = values.size();
            if (summary.equals("count")) {
                return BigDecimal.valueOf(
                        values.stream().filter(value -> !value.equals(false)).count());
            } else if (summary.equals("changes")) {
                return BigDecimal.valueOf(IntStream.range(1, count)
                        .filter(i -> !values.get(i).equals(values.get(i - 1)))
                        .count());
            }
            List<BigDecimal> sorted =
                    values.stream().map(BigDecimal.class::cast).sorted().toList();
            BigDecimal sum = sorted.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
            if (count == 0) {
                return summary.equals("sum") ? sum : null;
            }
            return switch (summary) {
                case "sum" -> sum;
                case "avg" -> divide(sum, BigDecimal.valueOf(count));
                case "min" -> sorted.get(0);
                case "max" -> sorted.get(count - 1);
                case "median" -> divide(sorted.get((count - 1) / 2).add(sorted.get(count / 2)), BigDecimal.valueOf(2));
                default -> throw new IllegalArgumentException(summary);
            };
        }

        @Override
        public List<Expr> parts() {
            return List.of(operand);
        }

        @Override
        public String toString() {
            return summary + "(" + operand + " over " + size + (timed ? "s)" : ")");
        }
    }

    record Arithmetic(Expr left, String operator, Expr right) implements Expr {
        @Override
        public Object value(View view) {
            BigDecimal a = number(left.value(view));
            BigDecimal b = number(right.value(view));
            if (a == null || b == null) {
                return null;
            }
            return switch (operator) {
                case "+" -> a.add(b);
                case "-" -> a.subtract(b);
                case "*" -> a.multiply(b);
                case "/" -> divide(a, b);
                default -> throw new IllegalArgumentException(operator);
            };
        }

        @Override
        public List<Expr> parts() {
            return List.of(left, right);
        }

        @Override
        public String toString() {
            return "(" + left + " " + operator + " " + right + ")";
        }
    }

    record Comparison(Expr left, String operator, Expr right) implements Expr {
        @Override
        public Object value(View view) {
            Prev prev = prevOutsideWindows(this);
            if (prev == null
                    || view.carry() == 0
                    || view.current().data().containsKey(prev.field().name())) {
                return compare(left.value(view), operator, right.value(view));
            }
            int supplier = view.supplierOf(prev.field().name());
            return supplier < 0 ? null : value(view.asOf(supplier));
        }

        private static Prev prevOutsideWindows(Expr expr) {
            if (expr instanceof Prev prev) {
                return prev;
            }
            return expr.parts().stream()
                    .filter(part -> !(part instanceof Window))
                    .map(Comparison::prevOutsideWindows)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null);
        }

        @Override
        public List<Expr> parts() {
            return List.of(left, right);
        }

        @Override
        public String toString() {
            return left + " " + operator + " " + right;
        }
    }

    record In(Expr operand, boolean negated, List<Constant> options) implements Expr {
        @Override
        public Object value(View view) {
            Boolean found = false;
            for (Constant option : options) {
                found = or(found, compare(operand.value(view), "==", option.constant()));
            }
            return negated ? not(found) : found;
        }

        @Override
        public List<Expr> parts() {
            return List.of(operand);
        }

        @Override
        public String toString() {
            return operand
                    + (negated ? " not in " : " in ")
                    + options.stream().map(Constant::toString).collect(joining(", ", "[", "]"));
        }
    }

    record Logic(Expr left, String operator, Expr right) implements Expr {
        @Override
        public Object value(View view) {
            Boolean a = (Boolean) left.value(view);
            Boolean b = (Boolean) right.value(view);
            return operator.equals("||") ? or(a, b) : and(a, b);
        }

        @Override
        public List<Expr> parts() {
            return List.of(left, right);
        }

        @Override
        public String toString() {
            return parts().stream()
                    .map(part -> part instanceof Logic ? "(" + part + ")" : part.toString())
                    .collect(joining(" " + operator + " "));
        }
    }

    record Not(Expr operand) implements Expr {
        @Override
        public Object value(View view) {
            return not((Boolean) operand.value(view));
        }

        @Override
        public List<Expr> parts() {
            return List.of(operand);
        }

        @Override
        public String toString() {
            return "!(" + operand + ")";
        }
    }

    private AlarmOracle() {}

    /**
     * What a rule gives for one key, such as {@code "raised 10:00:05"}. The rule is registered at the time of the first
     * sample, and deadlines at {@code until} still fire.
     */
    static List<String> story(Rule rule, String key, List<Sample> samples, int until) {
        int start = samples.get(0).time();
        Watch watch = rule.form() instanceof Condition condition
                ? new ConditionWatch(rule, condition)
                : new SilenceWatch(rule, (Silence) rule.form(), key, start);
        for (int now = start; now <= until; now++) {
            watch.reach(now);
            for (Sample sample : samples) {
                if (sample.time() == now && key.equals(sample.key(rule.per()))) {
                    watch.receive(sample);
                }
            }
        }
        return watch.story;
    }

    /** One key's alarm, with what conditions and silences have in common. */
    private abstract static class Watch {
        final Rule rule;
        final List<String> story = new ArrayList<>();
        int now;
        boolean raised;
        private Integer raisedAt;

        Watch(Rule rule) {
            this.rule = rule;
        }

        /** Acts on whatever is due now. */
        abstract void onTime();

        abstract void onEvent(Sample sample);

        abstract void onOtherType(Sample sample);

        final void reach(int time) {
            now = time;
            if (raised && !isOpen(now)) {
                clear();
            }
            onTime();
            if (isReminderDue()) {
                tell("reminder");
            }
        }

        final void receive(Sample sample) {
            var alone = new View(List.of(sample), List.of(), now, 0);
            if (!sample.type().equals("t")) {
                onOtherType(sample);
            } else if (rule.filter() == null || isTrue(rule.filter().value(alone))) {
                onEvent(sample);
            }
        }

        final boolean isOpen(int time) {
            return rule.active() == null || rule.active().isOpen(time);
        }

        final boolean isReminderDue() {
            return raised && rule.remind() > 0 && now > raisedAt && (now - raisedAt) % rule.remind() == 0;
        }

        final boolean mayRaise() {
            return !raised && isOpen(now) && (raisedAt == null || now >= raisedAt + rule.cooldown());
        }

        final void raise() {
            raised = true;
            raisedAt = now;
            tell("raised");
        }

        final void clear() {
            raised = false;
            tell("cleared");
        }

        private void tell(String state) {
            story.add(state + " " + LocalTime.ofSecondOfDay(now));
        }
    }

    private static final class SilenceWatch extends Watch {
        private final Silence silence;
        private Integer heardAt;

        SilenceWatch(Rule rule, Silence silence, String key, int start) {
            super(rule);
            this.silence = silence;
            heardAt = silence.expect().contains(key) ? start : null;
        }

        @Override
        void onTime() {
            if (heardAt != null && now >= heardAt + silence.silentFor() && mayRaise()) {
                raise();
            }
        }

        @Override
        void onEvent(Sample sample) {
            heardAt = now;
            if (raised) {
                clear();
            }
        }

        @Override
        void onOtherType(Sample sample) {}
    }

    private static final class ConditionWatch extends Watch {
        private final Condition condition;
        private final List<Expr> nodes;

        /** The events that passed the filter and judged the rule. The others have nothing that it could read. */
        private final List<Sample> readings = new ArrayList<>();

        private final List<Sample> others = new ArrayList<>();

        /** Since when {@code when} has held, or while the alarm is raised, {@code clear}. Null if it does not. */
        private Integer heldSince;

        ConditionWatch(Rule rule, Condition condition) {
            super(rule);
            this.condition = condition;
            nodes = Stream.of(condition.when(), condition.clear())
                    .filter(Objects::nonNull)
                    .flatMap(Expr::nodes)
                    .toList();
        }

        @Override
        void onTime() {
            if (!isOpen(now)) {
                heldSince = null;
            } else if (!isOpen(now - 1) || isChangeDue() || isReminderDue() || expiresSomething()) {
                judge();
            }
        }

        @Override
        void onEvent(Sample sample) {
            List<Field> fields = all(Field.class).toList();
            boolean asksForAbsence = Stream.<Expr>concat(all(Has.class), all(Default.class))
                    .flatMap(Expr::nodes)
                    .anyMatch(Field.class::isInstance);
            if (fields.isEmpty()
                    || asksForAbsence
                    // Until the key has a reading, any event stands for one: a count can be too low without any.
                    || readings.stream()
                            .noneMatch(earlier -> fields.stream()
                                    .anyMatch(field -> earlier.data().containsKey(field.name())))
                    || fields.stream().anyMatch(field -> sample.data().containsKey(field.name()))) {
                readings.add(sample);
                judge();
            }
        }

        @Override
        void onOtherType(Sample sample) {
            others.add(sample);
            if (all(Latest.class).findAny().isPresent()) {
                judge();
            }
        }

        private void judge() {
            if (readings.isEmpty() || !isOpen(now)) {
                return;
            }
            Boolean when = (Boolean) condition.when().value(view());
            Boolean holds = raised ? clears(when) : when;
            if (holds != null && !holds) {
                heldSince = null;
            } else if (holds != null && heldSince == null) {
                heldSince = now;
            }
            if (isChangeDue()) {
                heldSince = null;
                if (raised) {
                    clear();
                } else {
                    raise();
                }
            }
        }

        private Boolean clears(Boolean when) {
            if (condition.clear() == null || isTrue(when)) {
                return not(when);
            }
            return (Boolean) condition.clear().value(view());
        }

        private boolean isChangeDue() {
            if (heldSince == null) {
                return false;
            }
            return raised
                    ? now >= heldSince + condition.clearFor()
                    : (now >= heldSince + condition.hold() && mayRaise());
        }

        private boolean expiresSomething() {
            return all(Window.class).anyMatch(window -> window.losesAValueNow(view()))
                    || all(Latest.class).anyMatch(latest -> latest.expiresNow(view()));
        }

        private View view() {
            return new View(readings, others, now, condition.carry());
        }

        private <T extends Expr> Stream<T> all(Class<T> kind) {
            return nodes.stream().filter(kind::isInstance).map(kind::cast);
        }
    }

    private static Boolean compare(Object left, String operator, Object right) {
        if (left instanceof String && right instanceof String && (operator.equals("==") || operator.equals("!="))) {
            return left.equals(right) == operator.equals("==");
        }
        BigDecimal a = number(left);
        BigDecimal b = number(right);
        if (a == null || b == null) {
            return null;
        }
        int order = a.compareTo(b);
        return switch (operator) {
            case "==" -> order == 0;
            case "!=" -> order != 0;
            case "<" -> order < 0;
            case "<=" -> order <= 0;
            case ">" -> order > 0;
            case ">=" -> order >= 0;
            default -> throw new IllegalArgumentException(operator);
        };
    }

    private static BigDecimal number(Object value) {
        if (value instanceof String text && text.matches("[0-9]+(\\.[0-9]+)?")) {
            return new BigDecimal(text);
        }
        return value instanceof BigDecimal number ? number : null;
    }

    private static BigDecimal divide(BigDecimal a, BigDecimal b) {
        return b.signum() == 0 ? null : a.divide(b, MathContext.DECIMAL128);
    }

    private static boolean isTrue(Object value) {
        return Objects.equals(value, true);
    }

    private static Boolean not(Boolean a) {
        return a == null ? null : !a;
    }

    private static Boolean or(Boolean a, Boolean b) {
        if (isTrue(a) || isTrue(b)) {
            return true;
        }
        return (a == null || b == null) ? null : false;
    }

    private static Boolean and(Boolean a, Boolean b) {
        return not(or(not(a), not(b)));
    }
}
