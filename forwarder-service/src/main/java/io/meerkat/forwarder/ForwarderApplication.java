package io.meerkat.forwarder;

import io.meerkat.service.Launcher;

/** Runs the forwarder in a process of its own. */
public final class ForwarderApplication {
    private ForwarderApplication() {}

    public static void main(String[] args) {
        Launcher.service("forwarder", 8084, ForwarderService.class).run(args);
    }
}
