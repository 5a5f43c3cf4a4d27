package io.meerkat.engine.dispatch;

/** One input's subscription, as the receivers' stamps show it. Its times are in {@link Lines}' listened time. */
final class Line {
    /** Stands for HTTP, which is heard whenever a receiver is. */
    static final Line NONE = new Line("");

    final String input;

    /** The input to name when it is down. */
    String shown;

    boolean down;

    /** For how long it has been down in all, leaving out the times at which the whole site was deaf. */
    long unheard;

    /** Who last had it connected, and when. */
    String holder = "";

    long heardAt;

    /** When a receiver last knew of its subscription. */
    long namedAt;

    Line(String input) {
        this.input = input;
        this.shown = input;
    }
}
