package io.meerkat.decider;

import io.meerkat.service.Launcher;

/** Runs the decider in a process of its own. */
public final class DeciderApplication {
    private DeciderApplication() {}

    public static void main(String[] args) {
        Launcher.service("decider", 8082, DeciderService.class).run(args);
    }
}
