package io.meerkat.system.load;

/** The parts of {@code ./meerkat bench} that run real processes. */
public final class Bench {
    private Bench() {}

    public static void main(String[] names) {
        for (String name : names) {
            switch (name) {
                case "backtest" -> BacktestSpeed.run();
                case "replay" -> ReplaySpeed.run();
                case "intake" -> new IntakeCost().run();
                case "batches" -> new BatchRate().run();
                case "posts" -> new Throughput().posts();
                case "subscriptions" -> InputRates.run();
                case "actions" -> new Throughput().actions();
                case "flood" -> Flood.run();
                case "routes" -> RouteFlood.run();
                case "new-runs" -> PaperExperiments.newRuns();
                case "rules" -> PaperExperiments.rules();
                case "shards" -> ShardScaling.run();
                case "start" -> new StartCost().run();
                case "site" -> Footprint.run();
                case "hour" -> new Soak().run();
                default -> throw new IllegalArgumentException("there is no benchmark '" + name + "'");
            }
        }
    }
}
