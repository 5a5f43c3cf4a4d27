package io.meerkat.benchmarks.engines;

/** The ordinary ways to write a rule, each with limits that W1's traffic never meets. No two rules are equal. */
public enum QuietForm {
    HOLD("`speed > X` for 10 s"),
    CONSTANT_FIRST("`X < speed`"),
    RANGE("`speed >= X && speed < Y`"),
    EITHER("`speed > X \\|\\| intensity > Y`"),
    TEXT("`mode == \"X\"`"),
    PATTERN("`X <= intensity && speed > 5`, then `speed < a.speed`"),
    SILENCE("silences of different lengths"),
    WINDOW("`avg(speed over 20) > X`"),
    FILTER("`speed > 100`, with the filter `source == \"X\"`");

    private final String title;

    QuietForm(String title) {
        this.title = title;
    }

    /** In Markdown. */
    String title() {
        return title;
    }

    /** The properties of rule number {@code i}. */
    String rule(int i) {
        return switch (this) {
            case HOLD -> condition("speed > " + (100 + i)) + "\nfor: 10s";
            case CONSTANT_FIRST -> condition((100 + i) + " < speed");
            case RANGE -> {
                // Half lie below the readings and half above, so neither bound alone rules them all out.
                int low = i % 2 == 0 ? 100 + i : -20 - i;
                yield condition("speed >= " + low + " && speed < " + (low + 10));
            }
            case EITHER -> condition("speed > " + (100 + i) + " || intensity > " + (400 + i));
            case TEXT -> condition("mode == \"fault-" + i + "\"");
            case PATTERN -> """
                    pattern:
                      - {name: a, type: reading, where: %s <= intensity && speed > 5}
                      - {name: b, type: reading, where: speed < a.speed}""".formatted(400 + i);
            case SILENCE -> "type: reading\nsilentFor: " + (30 + i) + "s";
            case WINDOW -> condition("avg(speed over 20) > " + (100 + i));
            case FILTER -> condition("speed > 100") + "\nfilter: source == \"k" + i + "\"";
        };
    }

    private static String condition(String when) {
        return "type: reading\nwhen: " + when;
    }
}
