package io.meerkat.standalone.send;

import static io.meerkat.engine.rule.ValueText.count;

import io.meerkat.model.Times;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.model.value.Values;
import io.meerkat.standalone.cli.CommandFailedException;
import io.meerkat.standalone.cli.ProgressLine;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.files.SortedReadings;
import io.meerkat.standalone.remote.ApiRequest;
import io.meerkat.standalone.remote.RetryDelays;
import io.meerkat.standalone.remote.SiteClient;
import io.meerkat.standalone.remote.SiteException;
import io.meerkat.standalone.remote.SiteException.Reason;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Posts events in order, one request at a time. Each has an id, so a request whose fate is in doubt can be repeated:
 * the site counts an event once that it has seen in the last ten minutes. For one without a usable time it remembers
 * only ten seconds, so such a request is repeated only if it surely did nothing.
 */
final class Upload {
    private static final int MOST_EVENTS = 2_000;
    private static final int TOO_MANY_REQUESTS = 429;

    /** Far under a site's own limit, and under that of a usual proxy. */
    private static final int MOST_CHARACTERS = 256 << 10;

    private final SiteClient site;
    private final boolean actions;
    private final Terminal terminal;
    private final ProgressLine progress;
    private final List<Encoded> waiting = new ArrayList<>();
    private UploadPosition bookmark;
    private long offered;
    private long characters;
    private int mostEvents = MOST_EVENTS;
    private @Nullable Long acceptedUpTo;

    /** How many of the waiting events have been in a request that may have been stored. */
    private int inDoubt;

    // Each thread writes its own and then reads the other's, so no request goes out that the account does not cover.
    private volatile String accountIfStopped = "";
    private volatile boolean stopped;

    private record Encoded(String json, @Nullable Long time, boolean repeatable) {}

    Upload(SiteClient site, boolean actions, UploadPosition start, Terminal terminal) {
        this.site = site;
        this.actions = actions;
        this.terminal = terminal;
        this.bookmark = start;
        this.progress = new ProgressLine(terminal, "Sending", start.total());
    }

    /** Refuses an answer that is not a receiver's, as anything at a wrong address might give. */
    static void post(SiteClient site, String events, int count, boolean actions) {
        Node answer = site.call(ApiRequest.of("POST", "/events", events).with("actions", actions ? null : "false"));
        if (Values.toNumber(answer.get("accepted").value()) != count) {
            throw new CommandFailedException(
                    "what answers there is not Meerkat: it does not say that it accepted the events");
        }
    }

    static Reading withId(Reading reading, String id) {
        return reading.id() != null
                ? reading
                : new Reading(id, reading.type(), reading.source(), reading.time(), reading.data());
    }

    /** Sends those after the bookmark. If the process is stopped meanwhile, as by Ctrl-C, it says how far it came. */
    void send(SortedReadings readings) {
        accountIfStopped = account(0);
        var farewell = new Thread(() -> {
            stopped = true;
            terminal.error("stopped\n" + accountIfStopped);
        });
        Runtime.getRuntime().addShutdownHook(farewell);
        try {
            readings.forEach(this::add);
            flush();
        } finally {
            try {
                Runtime.getRuntime().removeShutdownHook(farewell);
            } catch (IllegalStateException alreadyStopping) {
                // The hook has the last word.
            }
        }
    }

    private void add(Reading reading) {
        if (++offered <= bookmark.accepted()) {
            acceptedUpTo = reading.time();
            return;
        }
        String json = Json.write(withId(reading, bookmark.idOf(offered)).toDocument());
        boolean repeatable = reading.time() != null && !reading.hasWrongClock(System.currentTimeMillis());
        waiting.add(new Encoded(json, reading.time(), repeatable));
        characters += json.length();
        if (waiting.size() >= MOST_EVENTS || characters >= MOST_CHARACTERS) {
            flush();
        }
    }

    private void flush() {
        try {
            while (!waiting.isEmpty()) {
                postSome();
            }
        } catch (CommandFailedException e) {
            throw new CommandFailedException(e.getMessage() + "\n" + account(inDoubt), e);
        }
        characters = 0;
    }

    private void postSome() {
        var patience = new RetryDelays(terminal, RetryDelays.USUAL);
        while (true) {
            List<Encoded> batch = waiting.subList(0, Math.min(mostEvents, waiting.size()));
            try {
                accountIfStopped = account(Math.max(inDoubt, batch.size()));
                if (stopped) {
                    RetryDelays.pause(RetryDelays.USUAL);
                }
                post(site, batch.stream().map(Encoded::json).collect(Collectors.joining("\n")), batch.size(), actions);
                accept(batch);
                return;
            } catch (SiteException e) {
                if (e.reason() == Reason.IN_DOUBT) {
                    inDoubt = Math.max(inDoubt, batch.size());
                    if (!batch.stream().allMatch(Encoded::repeatable)) {
                        throw e;
                    }
                }
                // An overload lasts as long as the deciders need. Only events in doubt must be repeated soon.
                if (e.status() == TOO_MANY_REQUESTS && inDoubt == 0) {
                    patience.renew();
                }
                if (e.status() == HttpURLConnection.HTTP_ENTITY_TOO_LARGE && batch.size() > 1) {
                    mostEvents = batch.size() / 2;
                } else {
                    patience.waitAfter(e);
                }
            }
        }
    }

    private void accept(List<Encoded> batch) {
        bookmark = bookmark.after(batch.size());
        acceptedUpTo = batch.get(batch.size() - 1).time();
        inDoubt = Math.max(0, inDoubt - batch.size());
        batch.clear();
        progress.accept(bookmark.accepted());
    }

    private String account(int doubtful) {
        long unsent = bookmark.total() - bookmark.accepted() - doubtful;
        String account = "Of " + count(bookmark.total(), "event") + " in time order, accepted: " + bookmark.accepted()
                + (acceptedUpTo == null ? "" : ", up to " + Times.format(acceptedUpTo))
                + (doubtful == 0 ? "" : "; perhaps accepted: the next " + doubtful)
                + "; not sent: " + unsent + ".\nTo go on, repeat the command with --resume " + bookmark;
        if (doubtful == 0) {
            return account;
        }
        return account
                + (waiting.subList(0, doubtful).stream().allMatch(Encoded::repeatable)
                        ? "\nThose in doubt count once if that is within ten minutes of their first attempt."
                        : "\nThose in doubt could then count twice, as some have no usable time. To pass over them, use"
                                + " --resume " + bookmark.after(doubtful));
    }
}
