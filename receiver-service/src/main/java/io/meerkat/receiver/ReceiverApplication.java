package io.meerkat.receiver;

import io.meerkat.support.Launcher;

/** Runs the receiver in a process of its own. */
public final class ReceiverApplication {
    private ReceiverApplication() {}

    public static void main(String[] args) {
        Launcher.service("receiver", 8081, ReceiverService.class).run(args);
    }
}
