package io.meerkat.standalone.demo;

import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.server.Server;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What a scenario plays on: it posts readings, and between them the narrator tells what Meerkat made of them. */
final class Stage {
    private static final Duration BEAT = Duration.ofMillis(150);

    private final Server server;
    private final Terminal terminal;
    private final Api api;
    private final Narrator narrator;

    /** The user has stopped the demo in mid-play. */
    static final class Stopped extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    Stage(Server server, Terminal terminal) {
        this.server = server;
        this.terminal = terminal;
        this.api = new Api(server);
        this.narrator = new Narrator(api, terminal);
    }

    Narrator narrator() {
        return narrator;
    }

    void begin(String title) {
        terminal.announce("", "== " + title);
    }

    /** Says what the simulation itself is doing. */
    void tell(String time, String fact) {
        narrator.say(time, "sim", fact);
    }

    void send(List<Map<String, Object>> readings) {
        api.post("/events", readings);
        beat();
    }

    void teach(String model, List<Map<String, Object>> readings) {
        api.post("/models/" + model + "/history", readings);
        beat();
    }

    /** Gives Meerkat, and the reader, a moment. */
    void beat() {
        pause(BEAT);
        narrator.tellNews();
    }

    /** Narrates until there has been nothing new for that long. */
    void settle(Duration quiet) {
        long quietSince = System.nanoTime();
        while (System.nanoTime() - quietSince < quiet.toNanos()) {
            pause(quiet.dividedBy(10));
            if (narrator.tellNews()) {
                quietSince = System.nanoTime();
            }
        }
    }

    private void pause(Duration length) {
        if (server.stopsWithin(length)) {
            throw new Stopped();
        }
    }
}
