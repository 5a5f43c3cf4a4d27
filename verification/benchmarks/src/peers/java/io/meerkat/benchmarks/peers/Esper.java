package io.meerkat.benchmarks.peers;

import static java.util.stream.Collectors.joining;

import com.espertech.esper.common.client.EPCompiled;
import com.espertech.esper.common.client.EventSender;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.common.client.util.StatementProperty;
import com.espertech.esper.common.client.util.StatementType;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompileException;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import com.espertech.esper.runtime.client.EPDeployException;
import com.espertech.esper.runtime.client.EPEventService;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPRuntimeProvider;
import com.espertech.esper.runtime.client.EPStatement;
import io.meerkat.benchmarks.engines.Contender;
import io.meerkat.benchmarks.engines.Job;
import io.meerkat.benchmarks.engines.Sample;
import io.meerkat.benchmarks.engines.Tally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/** Esper at its fastest: compiled beans, an event sender, subscribers, no locks or ordering, and a clock only if needed. */
public final class Esper implements Contender<Esper.Bean> {
    private static final String TYPE = "Reading";

    private final Map<Job, EPCompiled> compiled = new HashMap<>();

    /** Esper reads properties through getters. */
    public static final class Bean {
        private final String key;
        private final long time;
        private final int level;
        private final int intensity;

        Bean(Sample sample) {
            key = sample.key();
            time = sample.time();
            level = sample.value();
            intensity = sample.intensity();
        }

        public String getKey() {
            return key;
        }

        public long getTime() {
            return time;
        }

        public int getLevel() {
            return level;
        }

        public int getIntensity() {
            return intensity;
        }
    }

    /** Esper calls {@code update} with each row. */
    public static final class Subscriber {
        private final Map<Long, Long> oldestByLast = new HashMap<>();
        private Tally tally = Tally.NONE;

        public void update(Long first, Long last) {
            tally = tally.plusMatch(first, last);
        }

        public void update(Boolean raised, Long time) {
            tally = raised ? tally.plusRaise(time) : tally.plusClear(time);
        }

        /** The trend gives a row for every run that a reading completes. */
        public void update(String key, Long first, Long last) {
            oldestByLast.merge(last, first, Math::min);
        }

        Tally tally() {
            oldestByLast.forEach((last, first) -> update(first, last));
            return tally;
        }
    }

    @Override
    public String name() {
        return "Esper";
    }

    @Override
    public List<Bean> convert(Job job, List<Sample> samples) {
        return samples.stream().map(Bean::new).toList();
    }

    @Override
    public Session<Bean> open(Job job) {
        EPRuntime runtime = EPRuntimeProvider.getRuntime(UUID.randomUUID().toString(), configuration());
        EPEventService events = runtime.getEventService();
        events.advanceTime(0);
        var subscriber = new Subscriber();
        try {
            EPCompiled module = compiled.computeIfAbsent(job, Esper::compile);
            for (EPStatement statement :
                    runtime.getDeploymentService().deploy(module).getStatements()) {
                if (givesResults(statement, job)) {
                    statement.setSubscriber(subscriber);
                }
            }
        } catch (EPDeployException e) {
            throw new IllegalStateException(e);
        }
        EventSender sender = events.getEventSender(TYPE);
        boolean hasTimers = job instanceof Job.Silence || (job instanceof Job.Alarms alarms && alarms.holds() > 0);
        return new Session<>() {
            @Override
            public void feed(List<Bean> beans) {
                for (Bean bean : beans) {
                    if (hasTimers) {
                        events.advanceTime(bean.time);
                    }
                    sender.sendEvent(bean);
                }
            }

            @Override
            public Tally tally() {
                return subscriber.tally();
            }

            @Override
            public void close() {
                runtime.destroy();
            }
        };
    }

    /** Only the trend's results are also fed back. Elsewhere, a statement that inserts is a step on the way. */
    private static boolean givesResults(EPStatement statement, Job job) {
        boolean inserts =
                statement.getProperty(StatementProperty.EPL).toString().contains("insert into");
        return statement.getProperty(StatementProperty.STATEMENTTYPE) == StatementType.SELECT
                && (!inserts || job instanceof Job.Trend);
    }

    private static Configuration configuration() {
        var configuration = new Configuration();
        configuration.getCommon().addEventType(TYPE, Bean.class);
        configuration.getCompiler().getByteCode().setAllowSubscriber(true);
        configuration.getRuntime().getExecution().setDisableLocking(true);
        var threading = configuration.getRuntime().getThreading();
        threading.setInternalTimerEnabled(false);
        threading.setListenerDispatchPreserveOrder(false);
        threading.setInsertIntoDispatchPreserveOrder(false);
        return configuration;
    }

    private static EPCompiled compile(Job job) {
        try {
            return EPCompilerProvider.getCompiler().compile(statementsOf(job), new CompilerArguments(configuration()));
        } catch (EPCompileException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String statementsOf(Job job) {
        if (job instanceof Job.Traffic) {
            return """
                    select t1, t2 from Reading match_recognize (
                      partition by key
                      measures A.time as t1, C.time as t2
                      after match skip past last row
                      pattern (A B C)
                      define A as A.level < 43 and A.intensity < 130,
                             B as B.level < 43 and B.intensity < 130,
                             C as C.level < 43 and C.intensity < 130)""";
        } else if (job instanceof Job.ManyRules rules) {
            return IntStream.range(0, rules.count())
                    .mapToObj(i ->
                            "select a.time, b.time from pattern [every a=Reading(level > %s) -> b=Reading(level > %s)];"
                                    .formatted(10_000 + i, 20_000 + i))
                    .collect(joining("\n"));
        } else if (job instanceof Job.Trend) {
            // As one limit, the two tests of the level fit one index. That is twice as fast as any other form tried.
            return """
                    create objectarray schema Fallen(key string, t1 long, t2 long);
                    insert into Fallen select a.key as key, a.time as t1, b.time as t2 from pattern [every a=Reading -> (
                      b=Reading(key = a.key, level <= Math.min(500, a.level - 400), time - a.time >= %sL, time - a.time < %sL)
                      and not Fallen(key = a.key))]""".formatted(Job.Trend.LEAST.toMillis(), Job.Trend.WINDOW.toMillis());
        } else if (job instanceof Job.Silence) {
            return """
                    select a.time as t1, a.time as t2
                    from pattern [every a=Reading -> (timer:interval(30 sec) and not Reading(key = a.key))]""";
        } else if (job instanceof Job.Alarms alarms) {
            return EsperAlarms.statementsOf(alarms);
        }
        throw new IllegalArgumentException(job + " is not compared");
    }
}
