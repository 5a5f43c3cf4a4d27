package io.meerkat.benchmarks.engines;

import java.util.stream.Stream;

/** So many rules of one form, none of which fires. Its name is such as {@code RANGE_1000}. */
record QuietTrial(QuietForm form, int rules) implements Trial {
    private static final int EVENTS = 500_000;

    static QuietTrial one(QuietForm form) {
        return new QuietTrial(form, 1);
    }

    static QuietTrial thousand(QuietForm form) {
        return new QuietTrial(form, 1000);
    }

    static Stream<QuietTrial> all() {
        return Stream.of(QuietForm.values()).flatMap(form -> Stream.of(one(form), thousand(form)));
    }

    @Override
    public String name() {
        return form + "_" + rules;
    }

    @Override
    public Workload make() {
        return Workloads.quiet(new Job.Quiet(form, rules), EVENTS);
    }

    @Override
    public Tally result() {
        return Tally.NONE;
    }
}
