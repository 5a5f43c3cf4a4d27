package io.meerkat.benchmarks.peers;

import io.meerkat.benchmarks.engines.Contender;
import io.meerkat.benchmarks.engines.Job;
import io.meerkat.benchmarks.engines.Sample;
import io.meerkat.benchmarks.engines.Tally;
import io.meerkat.benchmarks.engines.Variant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.cep.configuration.SharedBufferCacheConfig;
import org.apache.flink.cep.nfa.NFA;
import org.apache.flink.cep.nfa.NFAState;
import org.apache.flink.cep.nfa.aftermatch.AfterMatchSkipStrategy;
import org.apache.flink.cep.nfa.compiler.NFACompiler;
import org.apache.flink.cep.nfa.sharedbuffer.SharedBuffer;
import org.apache.flink.cep.nfa.sharedbuffer.SharedBufferAccessor;
import org.apache.flink.cep.pattern.Pattern;
import org.apache.flink.cep.pattern.conditions.IterativeCondition;
import org.apache.flink.cep.pattern.conditions.SimpleCondition;
import org.jspecify.annotations.Nullable;

/** Flink CEP's automaton, driven as its operator drives it but with no job, timers or serialization, which flatters it. */
public final class FlinkCep implements Contender<Sample> {
    private static final AfterMatchSkipStrategy SKIP = AfterMatchSkipStrategy.skipPastLastEvent();
    private static final String FIRST = "first";
    private static final String LAST = "last";

    @Override
    public String name() {
        return "Flink CEP";
    }

    /** It has patterns only, and no alarms. */
    @Override
    public boolean runs(Variant variant) {
        return !EnumSet.range(Variant.W5, Variant.W7_SHORT).contains(variant);
    }

    /** It visits every rule and every run for each event, and takes many seconds over a million events of any kind. */
    @Override
    public Variant insteadOf(Variant variant) {
        return switch (variant) {
            case W1 -> Variant.W1_TENTH;
            case W2_ONE_REPLAYED -> Variant.W2_ONE;
            case W2, W2_REPLAYED -> Variant.W2_SHORT;
            case W3 -> Variant.W3_HOURLY;
            case W4 -> Variant.W4_SHORT;
            default -> variant;
        };
    }

    @Override
    public List<Sample> convert(Job job, List<Sample> samples) {
        return samples;
    }

    @Override
    public Session<Sample> open(Job job) {
        List<Operator> operators = patternsOf(job).stream().map(Operator::new).toList();
        return new Session<>() {
            private long now;
            private Tally tally = Tally.NONE;

            @Override
            public void feed(List<Sample> samples) {
                for (Sample sample : samples) {
                    now = sample.time();
                    for (Operator operator : operators) {
                        operator.step(sample.key(), now, sample, this::count);
                    }
                }
            }

            @Override
            public Tally tally() {
                operators.forEach(operator -> List.copyOf(operator.states.keySet())
                        .forEach(key -> operator.step(key, now, null, this::count)));
                return tally;
            }

            private void count(Map<String, List<Sample>> match) {
                List<Sample> first = match.getOrDefault(FIRST, List.of());
                List<Sample> last = match.getOrDefault(LAST, first);
                tally = tally.plusMatch(
                        first.get(0).time(), last.get(last.size() - 1).time());
            }

            @Override
            public void close() {
                operators.forEach(operator -> operator.buffer.releaseCacheStatisticsTimer());
            }
        };
    }

    private static final class Operator {
        private final NFA<Sample> nfa;
        private final KeyedMaps store = new KeyedMaps();
        private final SharedBuffer<Sample> buffer = new SharedBuffer<>(
                store.asStore(),
                TypeInformation.of(Sample.class).createSerializer(new SerializerConfigImpl()),
                new SharedBufferCacheConfig());
        private final Map<String, NFAState> states = new HashMap<>();

        Operator(Pattern<Sample, ?> pattern) {
            nfa = NFACompiler.compileFactory(pattern, false).createNFA();
        }

        /** Moves a key's time, and then shows it the sample, if any. */
        void step(String key, long time, @Nullable Sample sample, Consumer<Map<String, List<Sample>>> matches) {
            store.select(key);
            NFAState state = states.computeIfAbsent(key, unused -> nfa.createInitialNFAState());
            try (SharedBufferAccessor<Sample> accessor = buffer.getAccessor()) {
                nfa.advanceTime(accessor, state, time, SKIP).f0.forEach(matches);
                if (sample != null) {
                    nfa.process(accessor, state, sample, time, SKIP, () -> time).forEach(matches);
                }
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private static List<Pattern<Sample, ?>> patternsOf(Job job) {
        if (job instanceof Job.Traffic) {
            return List.of(begin().where(SimpleCondition.of(sample -> sample.value() < 43 && sample.intensity() < 130))
                    .times(3)
                    .consecutive());
        } else if (job instanceof Job.ManyRules rules) {
            return IntStream.range(0, rules.count())
                    .<Pattern<Sample, ?>>mapToObj(i ->
                            begin().where(over(10_000 + i)).followedBy(LAST).where(over(20_000 + i)))
                    .toList();
        } else if (job instanceof Job.Trend) {
            return List.of(begin().followedBy(LAST).where(new Fall()).within(Job.Trend.WINDOW));
        } else if (job instanceof Job.Silence) {
            return List.of(begin().notFollowedBy("next").within(Job.Silence.LIMIT));
        }
        throw new IllegalArgumentException(job + " is not compared");
    }

    private static Pattern<Sample, Sample> begin() {
        return Pattern.begin(FIRST, SKIP);
    }

    private static SimpleCondition<Sample> over(int limit) {
        return SimpleCondition.of(sample -> sample.value() > limit);
    }

    private static final class Fall extends IterativeCondition<Sample> {
        private static final long serialVersionUID = 1L;
        private static final long LEAST = Job.Trend.LEAST.toMillis();

        @Override
        public boolean filter(Sample sample, Context<Sample> context) throws Exception {
            if (sample.value() > 500) {
                return false;
            }
            Sample first = context.getEventsForPattern(FIRST).iterator().next();
            return sample.time() - first.time() >= LEAST && sample.value() - first.value() <= -400;
        }
    }
}
