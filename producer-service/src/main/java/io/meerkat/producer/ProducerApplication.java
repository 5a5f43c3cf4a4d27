package io.meerkat.producer;

import io.meerkat.service.Launcher;

/** Runs the producer in a process of its own. */
public final class ProducerApplication {
    private ProducerApplication() {}

    public static void main(String[] args) {
        Launcher.service("producer", 8083, ProducerService.class).run(args);
    }
}
