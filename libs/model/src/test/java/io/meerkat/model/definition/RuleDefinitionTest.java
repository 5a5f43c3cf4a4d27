package io.meerkat.model.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.model.BadInputException;
import io.meerkat.model.Times;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuleDefinitionTest {
    private static final String A = "{'name':'a','type':'t'}";

    /** Each step is given as the properties after its name and type. */
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            'optional':true => pattern: needs a step that is neither optional
            'not':true ; => pattern[0].not: the first step
            'contiguity':'strict' => pattern[0].contiguity: the first step
            'times':0 => pattern[0].times: expected a whole number of at least 1
            'times':{'min':3,'max':2} => pattern[0].times.max: must be at least min
            'times':{'max':{'max':5}} => pattern[0].times.max: expected a whole number
            'times':{'mni':3} => pattern[0].times.mni: unknown property; the nearest valid name is 'min'
            'repeatContiguity':'any' => pattern[0].repeatContiguity: needs times
            'greedy':true ; => pattern[0].greedy: needs times
            'times':2,'until':'v' => pattern[0].until: needs times with no max
            'times':{},'greedy':true,'repeatContiguity':'any' ; => pattern[0].greedy: cannot go with
            'times':{},'greedy':true ; 'optional':true ; => pattern[0].greedy: cannot stand directly before
            'times':{},'greedy':true ; 'not':true,'contiguity':'strict' => pattern[0].greedy: needs a required step
            ; 'not':true,'times':2 ; => pattern[1].times: a not-step cannot repeat
            ; 'not':true,'optional':true ; => pattern[1].optional: a not-step
            ; 'not':true,'contiguity':'any' ; => pattern[1].contiguity: a not-step
            ; 'optional':true ; 'not':true ; => pattern[2].not: cannot stand directly after
            ; 'not':true ; 'optional':true => pattern[1].not: the steps after it
            ; 'not':true ; 'not':true,'contiguity':'strict' => within: missing
            'where':'b.v > 1' ; => pattern[0].where, column 1: step 'b' comes later
            'optional':true ; 'where':'a.v > 1' => pattern[1].where, column 1: step 'a' is optional
            ; 'not':true ; 'where':'count(b) > 0' => pattern[2].where, column 7: step 'b' is a not-step
            ; 'contiguity':'loose' => pattern[1].contiguity: expected one of strict, relaxed, any, found 'loose'
            """)
    void aPatternWithNoClearMeaningIsRefused(String steps, String error) {
        String[] parts = steps.split(";", -1);
        String pattern = IntStream.range(0, parts.length)
                .mapToObj(i -> "{'name':'" + (char) ('a' + i) + "','type':'t'"
                        + (parts[i].isBlank() ? "" : "," + parts[i]) + "}")
                .collect(Collectors.joining(",", "'pattern':[", "]"));

        assertThatThrownBy(() -> rule(pattern))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(error);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            'type':'t' => a rule needs one of pattern, when and silentFor
            'type':'t','wehn':'v' => wehn: unknown property; the nearest valid name is 'when'
            'when':'v' => type: missing
            'type':'t','when':'v','within':'1m' => within: a rule with when does not take it
            'type':'t','when':'v','for':20 => for: '20' is not a duration
            'type':'t','when':'v','filter':'avg(v over 5) > 1' => filter, column 1: a window cannot be used in a filter
            'type':'t','when':'v','message':'at {v +}' => message, column 8: expected a value
            'type':'t','when':'v','actions':[{'name':'a','fi':'v'}] => actions[0].fi: unknown property; the nearest valid name is 'if'
            'type':'t','when':'v','active':{'zone':'Europe/Madird'} => active.zone: 'Europe/Madird' is not a time zone
            'type':'t','when':'v','active':{'from':'25:00'} => active.from: '25:00' is not a time of day
            'type':'t','when':'v','per':['a','a'] => per[1]: 'a' is listed twice
            'type':'t','silentFor':'0s' => silentFor: must be longer than 0
            'type':'t','silentFor':'1m','per':['a','b'],'expect':['x'] => expect[0]: expected 2 values
            'pattern':[{'name':'a','type':'t'},{'name':'a','type':'t'}] => pattern[1].name: another step is called 'a'
            """)
    void anErrorNamesThePropertyAndTheCause(String properties, String error) {
        assertThatThrownBy(() -> rule(properties))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(error);
    }

    @Test
    void aPatternMayHaveThirtyTwoSteps() {
        Function<Integer, String> steps = count -> IntStream.range(0, count)
                .mapToObj(i -> A.replace("'a'", "'s" + i + "'"))
                .collect(Collectors.joining(",", "'pattern':[", "]"));

        assertThat(((RuleForm.Pattern) rule(steps.apply(32)).form()).steps()).hasSize(32);
        assertThatThrownBy(() -> rule(steps.apply(33)))
                .hasMessage("pattern: a rule may have 32 steps, not 33 (the rule-steps limit)");
    }

    @Property(seed = "1", tries = 3000)
    void anyValueInAnyPlaceGivesARuleOrAnErrorThatNamesAPlace(@ForAll long seed) {
        Random random = new Random(seed);
        Map<String, Object> document = document(List.of(
                        "'pattern':[" + A
                                + ",{'name':'b','type':'t','times':{'min':1},'where':'v > a.v'}],'haltOn':{'type':'u'},'emit':{'x':'v'}",
                        "'type':'t','when':'v','active':{'days':['mon'],'from':'08:00'},'actions':[{'name':'x','if':'v'}],'remind':'1m'",
                        "'type':'t','silentFor':'1m','per':['a','b'],'expect':['x/y'],'message':'{a}','maxKeys':5")
                .get(random.nextInt(3)));
        damage(
                document,
                Json.parse(List.of("[]", "{}", "[[]]", "[null]", "-1", "1e999", "\"\"", "\"{\"", "true")
                        .get(random.nextInt(9))),
                random);

        try {
            assertThat(Definition.parse(document).document()).isEqualTo(document);
        } catch (BadInputException e) {
            assertThat(e.problem().field()).isNotEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "22:00,06:00,2026-01-09T20:00:00Z,2026-01-10T21:00:00Z", // Only from Saturday evening...
        "22:00,06:00,2026-01-10T21:00:00Z,2026-01-11T05:00:00Z", // ...into Sunday morning.
        "22:00,06:00,2026-03-28T21:00:00Z,2026-03-29T04:00:00Z", // The night is an hour short.
        "22:00,02:30,2026-03-28T21:00:00Z,2026-03-29T01:00:00Z", // 02:30 does not exist.
        "22:00,02:30,2026-10-25T00:30:00Z,2026-10-25T01:00:00Z", // 02:00 comes again.
        "00:00,24:00,2026-01-10T12:00:00Z,2026-01-10T23:00:00Z"
    })
    void aScheduleFollowsTheLocalClock(String from, String to, String time, String nextChange) {
        Schedule schedule = rule("'type':'t','when':'v','active':{'days':['sat'],'from':'" + from + "','to':'" + to
                        + "','zone':'Europe/Madrid'}")
                .active();

        assertThat(Times.format(schedule.nextChange(Times.parse(time)))).isEqualTo(nextChange);
    }

    @SuppressWarnings("unchecked")
    private static void damage(Object tree, Object junk, Random random) {
        if (tree instanceof Map<?, ?> map) {
            var entry = new ArrayList<>(((Map<String, Object>) map).entrySet()).get(random.nextInt(map.size()));
            if ((entry.getValue() instanceof Map || entry.getValue() instanceof List) && random.nextInt(4) > 0) {
                damage(entry.getValue(), junk, random);
            } else {
                entry.setValue(junk);
            }
        } else if (tree instanceof List<?> list) {
            int index = random.nextInt(list.size());
            if (list.get(index) instanceof Map && random.nextInt(4) > 0) {
                damage(list.get(index), junk, random);
            } else {
                ((List<Object>) list).set(index, junk);
            }
        }
    }

    private static Map<String, Object> document(String properties) {
        return Node.root(Json.parse(("{'kind':'rule','name':'r'," + properties + "}").replace('\'', '"')))
                .object();
    }

    private static RuleDefinition rule(String properties) {
        return (RuleDefinition) Definition.parse(document(properties));
    }
}
