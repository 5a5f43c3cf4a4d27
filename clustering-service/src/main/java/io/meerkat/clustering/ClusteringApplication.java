package io.meerkat.clustering;

import io.meerkat.service.Launcher;

/** Runs the clustering service in a process of its own. */
public final class ClusteringApplication {
    private ClusteringApplication() {}

    public static void main(String[] args) {
        Launcher.service("clustering", 8085, ClusteringService.class).run(args);
    }
}
