package io.meerkat.backtest;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.backtest.AlarmOracle.Arithmetic;
import io.meerkat.backtest.AlarmOracle.Comparison;
import io.meerkat.backtest.AlarmOracle.Condition;
import io.meerkat.backtest.AlarmOracle.Constant;
import io.meerkat.backtest.AlarmOracle.Default;
import io.meerkat.backtest.AlarmOracle.Expr;
import io.meerkat.backtest.AlarmOracle.Field;
import io.meerkat.backtest.AlarmOracle.Has;
import io.meerkat.backtest.AlarmOracle.In;
import io.meerkat.backtest.AlarmOracle.Latest;
import io.meerkat.backtest.AlarmOracle.Logic;
import io.meerkat.backtest.AlarmOracle.Not;
import io.meerkat.backtest.AlarmOracle.Prev;
import io.meerkat.backtest.AlarmOracle.Rule;
import io.meerkat.backtest.AlarmOracle.Sample;
import io.meerkat.backtest.AlarmOracle.Schedule;
import io.meerkat.backtest.AlarmOracle.Silence;
import io.meerkat.backtest.AlarmOracle.Source;
import io.meerkat.backtest.AlarmOracle.Window;
import io.meerkat.engine.testing.Dice;
import io.meerkat.engine.testing.Site;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Node;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

/**
 * Compares conditions and silences with {@link AlarmOracle}. Several rules run at once and are drawn from few parts, so
 * that they share keys, comparisons, filters and windows.
 */
class AlarmPropertiesTest {
    private static final int RULES = 6;
    private static final int DAY = 86_400;
    private static final long MIDNIGHT = Site.at("00:00:00");

    // Schedules open and close on whole minutes, so the readings lie across 10:01 and 10:02.
    private static final int FIRST = LocalTime.of(10, 0, 40).toSecondOfDay();
    private static final int UNTIL = LocalTime.of(10, 2, 30).toSecondOfDay();

    private static final List<String> KEYS = List.of("a", "b", "c", "north", "south", "ghost");

    /** Whole numbers from 0 to 5. */
    private static final Field V = new Field("v");

    /** Decimals from 20.0 to 20.5, which binary fractions cannot hold. */
    private static final Field C = new Field("c");

    private static final Field MODE = new Field("mode");

    @Property(seed = "1", tries = 400, shrinking = ShrinkingMode.OFF)
    void aBacktestAgreesWithTheOracle(@ForAll("seeds") long seed) {
        var draw = new Draw(new Dice(seed));
        List<Rule> rules = draw.rules();
        List<Sample> samples = draw.samples();
        List<Definition> definitions =
                rules.stream().map(rule -> Site.definition(properties(rule))).toList();
        List<Reading> readings =
                samples.stream().map(AlarmPropertiesTest::reading).toList();
        List<CompositeEvent> composites = new ArrayList<>();

        new Scenario(definitions, List.of(), readings, millis(UNTIL)).run(composites::add);

        assertAgreement(rules, samples, composites);
    }

    @Property(seed = "2", tries = 120, shrinking = ShrinkingMode.OFF)
    void soDoesALiveEngineThatIsRestoredAtRandom(@ForAll("seeds") long seed) {
        Dice dice = new Dice(seed);
        var draw = new Draw(dice);
        List<Rule> rules = draw.rules();
        List<Sample> samples = draw.samples();
        Site site = Site.with();
        site.waits((millis(FIRST) - Site.START) + "ms");
        rules.forEach(rule -> site.registers(properties(rule)));

        int now = FIRST;
        for (Sample sample : samples) {
            for (; now < sample.time(); now++) {
                maybeRestart(site, dice);
                site.waits("1s");
            }
            maybeRestart(site, dice);
            site.receives(true, reading(sample));
        }
        site.waits((UNTIL - now) + "s");

        assertAgreement(rules, samples, site.composites());
    }

    @Provide
    Arbitrary<Long> seeds() {
        return Arbitraries.randomValue(Random::nextLong);
    }

    private static void maybeRestart(Site site, Dice dice) {
        if (dice.oneIn(30)) {
            site.restartsAfter("0s");
        }
    }

    /** Also demands that most rules raise something, so that a property cannot pass by comparing nothing. */
    private static void assertAgreement(List<Rule> rules, List<Sample> samples, List<CompositeEvent> composites) {
        for (Rule rule : rules) {
            Map<String, List<String>> given = new TreeMap<>();
            composites.stream()
                    .filter(each -> each.rule().equals(rule.name()))
                    .forEach(each -> given.computeIfAbsent(each.key(), unused -> new ArrayList<>())
                            .add(Node.spelling(each.state()) + " "
                                    + LocalTime.ofInstant(Instant.ofEpochMilli(each.time()), ZoneOffset.UTC)));
            assertThat(given.keySet()).isSubsetOf(KEYS);
            for (String key : KEYS) {
                assertThat(given.getOrDefault(key, List.of()))
                        .as(() -> describe(rule, key, rules, samples))
                        .isEqualTo(AlarmOracle.story(rule, key, samples, UNTIL));
            }
            Statistics.collect(!given.isEmpty());
        }
        Statistics.coverage(coverage -> coverage.check(true).percentage(share -> share >= 70));
    }

    private static String describe(Rule rule, String key, List<Rule> rules, List<Sample> samples) {
        String events = samples.stream()
                .filter(sample -> key.equals(sample.key(rule.per())))
                .map(sample -> LocalTime.ofSecondOfDay(sample.time()) + " " + sample.type() + " from " + sample.source()
                        + " " + sample.data())
                .collect(joining("\n"));
        String beside = rules.stream()
                .filter(other -> !other.equals(rule))
                .map(AlarmPropertiesTest::properties)
                .collect(joining("\n"));
        return "key " + key + " of\n" + properties(rule) + "\non\n" + events + "\nbeside\n" + beside + "\n";
    }

    private static String properties(Rule rule) {
        var text = new StringBuilder("name: " + rule.name() + ", type: t, per: [" + rule.per() + "]");
        if (rule.form() instanceof Condition condition) {
            text.append(expression("when", condition.when()))
                    .append(duration("for", condition.hold(), 0))
                    .append(expression("clear", condition.clear()))
                    .append(duration("clearFor", condition.clearFor(), 0))
                    .append(duration("carry", condition.carry(), DAY));
        } else if (rule.form() instanceof Silence silence) {
            text.append(duration("silentFor", silence.silentFor(), 0))
                    .append(silence.expect().isEmpty() ? "" : ", expect: " + silence.expect());
        }
        if (rule.active() != null) {
            text.append(", active: {from: '%s', to: '%s'}"
                    .formatted(rule.active().from(), rule.active().to()));
        }
        return text.append(expression("filter", rule.filter()))
                .append(duration("cooldown", rule.cooldown(), 0))
                .append(duration("remind", rule.remind(), 0))
                .toString();
    }

    private static String expression(String property, Expr expr) {
        return expr == null ? "" : ", " + property + ": '" + expr + "'";
    }

    private static String duration(String property, int seconds, int byDefault) {
        return seconds == byDefault ? "" : ", " + property + ": " + seconds + "s";
    }

    private static Reading reading(Sample sample) {
        Map<String, Object> data = new LinkedHashMap<>(sample.data());
        data.replaceAll((name, value) -> value instanceof BigDecimal number ? (Object) number.doubleValue() : value);
        return new Reading(null, sample.type(), sample.source(), millis(sample.time()), Fields.of(data));
    }

    private static long millis(int secondOfDay) {
        return MIDNIGHT + 1000L * secondOfDay;
    }

    /** Draws the rules and the samples of one try. */
    private static final class Draw {
        private final Dice dice;

        /** The comparisons drawn so far, which later rules often repeat. */
        private final List<Expr> drawn = new ArrayList<>();

        private final List<Expr> filters;
        private final int seconds;

        Draw(Dice dice) {
            this.dice = dice;
            filters = List.of(filter(), filter());
            seconds = 3 + dice.below(8);
        }

        List<Rule> rules() {
            return IntStream.range(0, RULES).mapToObj(i -> rule("r" + i)).toList();
        }

        List<Sample> samples() {
            List<String> sources = KEYS.subList(0, 2 + dice.below(2));
            int lackingOdds = pick(2, 3, 10);
            List<Sample> samples = new ArrayList<>();
            for (int time = FIRST; time < UNTIL - 15; time += dice.oneIn(20) ? 9 : dice.below(4)) {
                Map<String, Object> data = new LinkedHashMap<>();
                data.put(
                        "v",
                        spoiled(dice.oneIn(20) ? "4.0" : whole(dice.below(6)).constant()));
                data.put("c", spoiled(tenths(200 + dice.below(6)).constant()));
                data.put("mode", spoiled(mode().constant()));
                data.keySet().removeIf(unused -> dice.oneIn(lackingOdds));
                if (!dice.oneIn(15)) {
                    data.put("room", dice.pick("north", "south"));
                }
                samples.add(new Sample(dice.oneIn(5) ? "u" : "t", sources.get(dice.below(sources.size())), time, data));
            }
            return samples;
        }

        private Object spoiled(Object value) {
            return dice.oneIn(10) ? dice.pick(null, "err") : value;
        }

        private Rule rule(String name) {
            String per = dice.oneIn(4) ? "room" : "source";
            Schedule active = dice.oneIn(5) ? schedule() : null;
            return new Rule(
                    name,
                    per,
                    dice.oneIn(3) ? filters.get(dice.below(filters.size())) : null,
                    active,
                    pick(0, 0, 0, 5, 12),
                    pick(0, 0, 3, 7),
                    dice.oneIn(5) ? silence(per) : condition(active != null));
        }

        private Schedule schedule() {
            int from = dice.below(3);
            return new Schedule(LocalTime.of(10, from), LocalTime.of(10, (from + 1 + dice.below(2)) % 3));
        }

        private Silence silence(String per) {
            List<String> expect = List.of("ghost", per.equals("room") ? "south" : "b");
            return new Silence(pick(2, 5, 9), dice.oneIn(3) ? expect : List.of());
        }

        private Condition condition(boolean scheduled) {
            while (true) {
                Expr when = test(2);
                Expr clear = dice.oneIn(3) ? test(1) : null;
                List<Expr> nodes = Stream.concat(when.nodes(), clear == null ? Stream.empty() : clear.nodes())
                        .toList();
                // Which event has and default see when a rule is judged without a reading is left open.
                boolean judgedAgain = scheduled || nodes.stream().anyMatch(Draw::changesWithoutAReading);
                if (!judgedAgain || nodes.stream().noneMatch(Draw::asksForAbsence)) {
                    int carry = pick(DAY, DAY, 0, 3, 8);
                    return new Condition(when, pick(0, 0, 1, 4), clear, pick(0, 0, 2, 4), carry);
                }
            }
        }

        private static boolean changesWithoutAReading(Expr expr) {
            return expr instanceof Latest || (expr instanceof Window window && window.timed());
        }

        private static boolean asksForAbsence(Expr expr) {
            return (expr instanceof Has || expr instanceof Default)
                    && expr.nodes().anyMatch(Field.class::isInstance);
        }

        private Expr filter() {
            return switch (dice.below(6)) {
                case 0 -> new Comparison(V, "!=", whole(3));
                case 1 -> new Comparison(new Source(), dice.pick("==", "!="), new Constant("a"));
                case 2 -> new Comparison(new Field("room"), "==", new Constant("north"));
                case 3 -> new Has(C);
                case 4 -> new Comparison(new Default(V, whole(0)), "<", whole(4));
                default -> new Logic(new Comparison(MODE, "!=", mode()), "||", compared(V, whole(2)));
            };
        }

        private Expr test(int depth) {
            return switch (dice.below(depth == 0 ? 1 : 8)) {
                case 4, 5 -> new Logic(test(depth - 1), "&&", test(depth - 1));
                case 6 -> new Logic(test(depth - 1), "||", test(depth - 1));
                case 7 -> dice.oneIn(2) ? new Not(test(depth - 1)) : new Logic(test(0), "||", test(0));
                default -> {
                    drawn.add(!drawn.isEmpty() && dice.oneIn(4) ? drawn.get(dice.below(drawn.size())) : comparison());
                    yield drawn.get(drawn.size() - 1);
                }
            };
        }

        private Expr comparison() {
            return switch (dice.below(16)) {
                case 0, 1, 2 -> compared(V, level());
                case 3, 4 -> compared(C, degrees());
                case 5 -> range();
                case 6 -> new Comparison(MODE, dice.pick("==", "!="), mode());
                case 7 -> membership();
                case 8 -> arithmetic();
                case 9 -> absence();
                case 10, 11 -> change();
                case 12, 13, 14 -> windowed();
                default -> latest();
            };
        }

        private Expr range() {
            int low = dice.below(3);
            return new Logic(
                    new Comparison(whole(low), dice.pick("<", "<="), V),
                    "&&",
                    new Comparison(V, dice.pick("<", "<="), whole(low + 2 + dice.below(2))));
        }

        private Expr membership() {
            return switch (dice.below(4)) {
                case 0 -> new In(MODE, dice.oneIn(3), List.of(mode(), mode()));
                case 1 -> new Comparison(new Constant("a"), dice.pick("==", "!="), new Source());
                default -> new In(V, dice.oneIn(3), List.of(level(), level(), whole(5)));
            };
        }

        private Expr arithmetic() {
            return switch (dice.below(5)) {
                case 0 -> compared(new Arithmetic(C, "-", tenths(200)), tenths(1 + dice.below(4)));
                case 1 -> compared(new Arithmetic(C, "+", tenths(1)), degrees());
                case 2 -> compared(new Arithmetic(V, "*", tenths(1)), tenths(3));
                case 3 -> compared(new Arithmetic(tenths(6), "/", V), tenths(2));
                default -> compared(new Arithmetic(C, "-", new Arithmetic(V, "*", tenths(1))), tenths(200));
            };
        }

        private Expr absence() {
            return switch (dice.below(3)) {
                case 0 -> new Has(dice.oneIn(2) ? V : MODE);
                case 1 -> new Not(new Has(C));
                default -> compared(new Default(V, whole(pick(0, 5))), level());
            };
        }

        private Expr change() {
            return switch (dice.below(6)) {
                case 0 -> compared(V, new Prev(V));
                case 1 -> compared(new Prev(V), level());
                case 2 -> new Comparison(MODE, dice.pick("==", "!="), new Prev(MODE));
                case 3 -> compared(new Arithmetic(C, "-", new Prev(C)), new Arithmetic(V, "*", tenths(1)));
                default -> compared(new Arithmetic(C, "-", new Prev(C)), tenths(dice.below(3)));
            };
        }

        private Expr windowed() {
            return switch (dice.below(9)) {
                case 0, 1 -> compared(window("avg", V), level());
                case 2 -> compared(window(dice.pick("min", "max", "median"), V), level());
                case 3 -> compared(window(dice.pick("avg", "median", "max"), C), degrees());
                case 4 -> compared(window("sum", V), whole(2 + dice.below(8)));
                case 5 -> compared(window("count", dice.oneIn(2) ? C : compared(V, level())), whole(1 + dice.below(2)));
                case 6 -> compared(window("changes", MODE), whole(1));
                case 7 -> compared(window(dice.pick("max", "sum"), new Arithmetic(C, "-", new Prev(C))), tenths(1));
                default -> compared(dice.oneIn(2) ? V : window("min", V), window("avg", V));
            };
        }

        private Expr window(String summary, Expr operand) {
            return dice.oneIn(2)
                    ? new Window(summary, operand, pick(2, 3), false)
                    : new Window(summary, operand, pick(seconds, seconds, 15), true);
        }

        private Expr latest() {
            var latest = new Latest("v", pick(0, seconds, 15));
            return switch (dice.below(4)) {
                case 0 -> compared(latest, level());
                case 1 -> compared(V, latest);
                case 2 -> compared(new Default(latest, whole(0)), level());
                default -> dice.oneIn(2) ? new Has(latest) : new Not(new Has(latest));
            };
        }

        /** With any operator, and either way round. */
        private Expr compared(Expr one, Expr other) {
            String operator = dice.pick("<", "<=", ">", ">", ">=", ">=", "==", "!=");
            return dice.oneIn(3) ? new Comparison(other, operator, one) : new Comparison(one, operator, other);
        }

        private Constant level() {
            return whole(1 + dice.below(4));
        }

        private Constant degrees() {
            return tenths(201 + dice.below(4));
        }

        private Constant mode() {
            return new Constant(dice.pick("cool", "heat", "off"));
        }

        private static Constant whole(int number) {
            return new Constant(BigDecimal.valueOf(number));
        }

        private static Constant tenths(int number) {
            return new Constant(BigDecimal.valueOf(number, 1));
        }

        private int pick(int... options) {
            return options[dice.below(options.length)];
        }
    }
}
