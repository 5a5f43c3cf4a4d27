package io.meerkat.standalone.report;

/** The time that a report's charts cover. It is divided into columns, each of which keeps a bounded share of the data. */
record ChartPeriod(long from, long to) {
    static final int COLUMNS = 600;

    int column(long time) {
        double share = from == to ? 0 : ((double) time - from) / ((double) to - from);
        return Math.max(0, Math.min(COLUMNS - 1, (int) (share * COLUMNS)));
    }
}
