package io.meerkat.benchmarks.peers;

import static java.util.stream.Collectors.joining;

import io.meerkat.benchmarks.engines.Job.Alarms;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The fastest statements that were found for {@link Alarms}. One statement sees the readings, and passes on only those
 * that may matter, each with the value before it. A rule is then an indexed filter for the crossing of its limit.
 *
 * <p>This shares work between rules by hand, and relies on values never being negative. A row of {@code true} and a time
 * is a raise, and one of {@code false} a clear.
 */
final class EsperAlarms {
    private static final String SCHEMAS = """
            create objectarray schema Change(key string, time long, was int, level int);
            create objectarray schema Mean(key string, time long, was double, mean double);
            create objectarray schema Held(key string, bound int);
            create objectarray schema Watch(key string, due long);
            create objectarray schema Silent(key string);
            create objectarray schema Triple(t1 long, t2 long);
            """;

    /** A key has state only while it is over the lowest limit. */
    private static final String CHANGES = """
            create context Hot initiated by distinct(key) Reading(level > 100) as a
              terminated by Change(key = a.key, level <= 100);
            context Hot insert into Change select key, time, coalesce(prior(1, level), 0) as was, level
              from Reading(key = context.a.key) where level != coalesce(prior(1, level), 0);
            """;

    private static final String FIRST_RING = "new int[] {level" + ", 0".repeat(Alarms.WINDOW - 1) + "}";

    /** A ring in a table is faster than a grouped length window. */
    private static final String MEANS = """
            create table Keys(key string primary key, ring int[primitive], n int, slot int, total int, was int);
            on Reading r merge Keys k where k.key = r.key
              when not matched
                then insert select key, %s as ring, 1 as n, 0 as slot, level as total, 0 as was
              when matched
                then update set was = case when n >= 20 then total else 0 end,
                  slot = n %% 20, total = total - ring[slot] + r.level, ring[slot] = r.level, n = n + 1
                then insert into Mean select r.key as key, r.time as time, k.was / 20 as was, k.total / 20 as mean
                  where k.n >= 20 and (k.total > 2000 or k.was > 2000);
            """.formatted(FIRST_RING);

    /** One look-up serves all four kinds of rule, and a reading that can cross no limit takes the short branch. */
    private static final String MIXED = """
            create table Keys(key string primary key, ring int[primitive], n int, slot int, total int, was int,
              heard long, newest int, highs int, since long);
            on Reading r merge Keys k where k.key = r.key
              when not matched
                then insert select key, %s as ring, 1 as n, 0 as slot, level as total, 0 as was,
                  time as heard, level as newest, case when level > 140 then 1 else 0 end as highs, time as since
                then insert into Change select key, time, 0 as was, level where level > 100
                then insert into Watch select key, time + 30000 as due
              when matched and r.level <= 100 and k.newest <= 100 and k.total <= 1900
                then update set slot = n %% 20, total = total - ring[slot] + r.level, ring[slot] = r.level, n = n + 1,
                  heard = r.time
              when matched
                then insert into Change select r.key as key, r.time as time, k.newest as was, r.level as level
                  where k.newest != r.level
                then update set was = case when n >= 20 then total else 0 end,
                  slot = n %% 20, total = total - ring[slot] + r.level, ring[slot] = r.level, n = n + 1,
                  heard = r.time, newest = r.level, highs = case when r.level > 140 then highs %% 3 + 1 else 0 end,
                  since = case when highs = 1 then r.time else since end
                then insert into Mean select r.key as key, r.time as time, k.was / 20 as was, k.total / 20 as mean
                  where k.n >= 20
                then insert into Triple select k.since as t1, r.time as t2 where k.highs = 3;
            select t1, t2 from Triple;
            """.formatted(FIRST_RING);

    /** A key's timer is set again when it runs out, and not by each reading. */
    private static final String SILENCE = """
            on pattern [every w=Watch -> timer:interval((w.due - current_timestamp) / 1000d)] p
              merge Keys k where k.key = p.w.key
              when matched and k.heard + 30000 > current_timestamp
                then insert into Watch select k.key as key, k.heard + 30000 as due
              when matched
                then insert into Silent select k.key as key;
            insert into Back select r.key as key, r.time as time from pattern [every s=Silent -> r=Reading(key = s.key)];
            insert into Watch select key, time + 30000 as due from Back;
            select true, current_timestamp from Silent;
            select false, time from Back;
            """;

    private static final String HELD = """
            select true, current_timestamp from Held;
            select false, c.time from pattern [every h=Held -> c=Change(key = h.key, level <= h.bound)];
            """;

    private EsperAlarms() {}

    static String statementsOf(Alarms job) {
        String holds = each(job.holds(), EsperAlarms::hold) + HELD;
        String means = each(job.means(), EsperAlarms::mean);
        if (job.mixed()) {
            return SCHEMAS + MIXED + SILENCE + holds + means;
        }
        return SCHEMAS + (job.holds() > 0 ? CHANGES + holds : "") + (job.means() > 0 ? MEANS + means : "");
    }

    private static String hold(int rule) {
        return """
                insert into Held select a.key as key, %1$s as bound from pattern [every a=Change(level > %1$s, was <= %1$s)
                  -> (timer:interval(10 sec) and not Change(key = a.key, level <= %1$s))];
                """.formatted(Alarms.holdLimit(rule));
    }

    private static String mean(int rule) {
        return """
                select true, time from Mean(mean > %1$s, was <= %1$s);
                select false, time from Mean(was > %1$s, mean <= %1$s);
                """.formatted(Alarms.meanLimit(rule));
    }

    private static String each(int rules, IntFunction<String> statements) {
        return IntStream.range(0, rules).mapToObj(statements).collect(joining());
    }
}
