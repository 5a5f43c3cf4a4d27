package io.meerkat.engine.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.engine.alarm.Handover;
import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Wire;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.SiteDefinition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Fields;
import io.meerkat.model.value.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Gathers what a site has to tell, and gives it as composite events for a sink. It is empty between records. */
final class ReportWriter {
    /** A report is sent once it is about this long, so that escaped twice it still fits in one of Kafka's records. */
    private static final int FULL_CHARS = 100_000;

    private static final int CHARS_PER_CLAIM = 18;

    /** The roll call that reports name. */
    String rollCall = "";

    private final EvaluationContext context;
    private final String sender;
    private final SiteDefinition.Role role;
    private final Map<List<String>, Report.Claims> claims = new LinkedHashMap<>();
    private final List<Handover> takenOver = new ArrayList<>();
    private final List<Report.Fired> fired = new ArrayList<>();
    private final List<Handover> handovers = new ArrayList<>();
    private final List<String> commands = new ArrayList<>();
    private final List<String> mutes = new ArrayList<>();
    private int chars;
    private long sent;

    ReportWriter(EvaluationContext context, String sender, SiteDefinition.Role role) {
        this.context = context;
        this.sender = sender;
        this.role = role;
    }

    String sender() {
        return sender;
    }

    void claim(List<String> rules, String key, long heardAt) {
        Report.Claims alike =
                claims.computeIfAbsent(rules, unused -> new Report.Claims(rules, new ArrayList<>(), new ArrayList<>()));
        alike.keys().add(key);
        alike.heardAt().add(heardAt);
        grew(key.length() + CHARS_PER_CLAIM);
    }

    void tookOver(Handover handover) {
        add(takenOver, handover);
    }

    void handOver(Handover handover) {
        add(handovers, handover);
    }

    void fired(Key key, CompositeEvent event, boolean routed) {
        fired(key, event, routed, false);
    }

    void standing(Key key, CompositeEvent raise) {
        fired(key, raise, true, true);
    }

    private void fired(Key key, CompositeEvent event, boolean routed, boolean standing) {
        int length = Json.write(event).length();
        // A match can have thousands of events. The shard's own history has them all.
        fired.add(new Report.Fired(key.id(), length > FULL_CHARS ? event.withoutSteps() : event, routed, standing));
        grew(length);
    }

    void relay(LogRecord.Command command) {
        add(commands, new String(Wire.encode(command), UTF_8));
    }

    void restate(LogRecord.Command mute) {
        add(mutes, new String(Wire.encode(mute), UTF_8));
    }

    /** Has the next {@link #flush} send a report, even an empty one. */
    void beat() {
        grew(1);
    }

    void flush() {
        if (chars > 0) {
            send(false);
        }
    }

    void leave() {
        send(true);
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeText(rollCall);
        out.writeLong(sent);
    }

    void read(SnapshotReader in) throws IOException {
        rollCall = in.readText();
        sent = in.readLong();
    }

    private <T> void add(List<T> list, T item) {
        list.add(item);
        grew(Json.write(item).length());
    }

    private void grew(int more) {
        chars += more;
        if (chars >= FULL_CHARS) {
            send(false);
        }
    }

    private void send(boolean leaving) {
        String report = Json.write(new Report(
                sender,
                role,
                rollCall,
                context.causedAt(),
                leaving,
                List.copyOf(claims.values()),
                takenOver,
                fired,
                handovers,
                commands,
                mutes));
        claims.clear();
        Stream.of(takenOver, fired, handovers, commands, mutes).forEach(List::clear);
        chars = 0;
        long now = context.detectedAt();
        var composite = new CompositeEvent(
                new Digest().add(sender).add(++sent).add(now).toId(),
                CompositeEvent.REPORT_RULE,
                1,
                "",
                Map.of(),
                CompositeEvent.REPORT_RULE,
                CompositeEvent.State.MATCHED,
                now,
                now,
                "info",
                "a report for the other sites",
                Fields.of(Map.of("report", report)),
                Map.of(),
                Map.of(),
                null,
                null,
                Map.of(),
                Map.of());
        context.decide(new Decision.Fired(composite, List.of(), now));
    }
}
