package io.meerkat.engine.shard;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.dispatch.EventDispatcher;
import io.meerkat.engine.dispatch.Partitions;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.Sharding;
import io.meerkat.engine.rulebook.Rulebook;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.SiteDefinition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.DuplicateEvents;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.event.Fields;
import io.meerkat.model.value.Json;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Gives the engine the role that its site's definition names, if any. A backtest of a file has all the keys, and so no role. */
public final class SiteRoles {
    /**
     * The parts of the engine that a role works on.
     *
     * @param commands carries out an operator's command
     * @param mutes gives the mutes in force, as commands
     */
    public record Parts(
            EvaluationContext context,
            Rulebook rulebook,
            Partitions partitions,
            EventDispatcher dispatcher,
            DuplicateEvents duplicates,
            Consumer<LogRecord.Command> commands,
            Supplier<List<LogRecord.Command>> mutes) {}

    private static final FieldPath REPORT = FieldPath.parse("data.report");

    private final Parts parts;
    private @Nullable SiteRole role;

    /** The role and the incarnation of the site's definition, when {@link #role} was made. */
    private String madeFor = "";

    public SiteRoles(Parts parts) {
        this.parts = parts;
    }

    /** Follows a change of definition that the rulebook has applied. */
    public void onChange(LogRecord.DefinitionChange change) {
        SiteRole before = role;
        if (change.kind() == Kind.SITE && assume()) {
            Optional.ofNullable(before).ifPresent(SiteRole::end);
            Optional.ofNullable(role).ifPresent(SiteRole::begin);
            parts.rulebook().startExpectedKeys();
        } else if (change.kind() == Kind.RULE && role != null) {
            role.onRuleChanged(change.name());
        }
    }

    public void onCommand(LogRecord.Command command) {
        if (role != null) {
            role.onCommand(command);
        }
    }

    public void passTime(long millis) {
        if (role != null) {
            role.passTime(millis);
        }
    }

    /** Returns whether a batch holds reports. Only a subscription can bring those, so that no device can post one. */
    public boolean areReports(LogRecord.EventBatch batch) {
        return role != null && batch.via() != null && batch.via().input().equals(SiteDefinition.REPORT_INPUT);
    }

    /**
     * Takes in one event of such a batch: a report's composite event, as an input has read it.
     *
     * @throws BadInputException if it is anything else
     */
    public void accept(Event event) {
        if (!(REPORT.read(event) instanceof String text)) {
            throw new BadInputException(
                    "the input '" + SiteDefinition.REPORT_INPUT + "' gave an event with no data.report");
        }
        Report report = parse(text);
        // A sink can repeat itself, and an old raise must not follow its own clear.
        String id = String.valueOf(event.data().get("id"));
        var identity = new Event("", 0, id, CompositeEvent.REPORT_RULE, report.sender(), 0, 0, Fields.EMPTY);
        SiteRole own = requireNonNull(role);
        if (!report.sender().equals(own.reports.sender())
                && !parts.duplicates().isRetry(identity, parts.context().now())) {
            own.accept(report, event.source());
        }
    }

    public void endRecord() {
        if (role != null) {
            role.reports.flush();
        }
    }

    public void write(SnapshotWriter out) throws IOException {
        if (role != null) {
            role.write(out);
        }
    }

    /** The definitions and the keys must have been read. */
    public void read(SnapshotReader in) throws IOException {
        assume();
        if (role != null) {
            role.read(in);
        }
    }

    private static Report parse(String text) {
        try {
            return Json.MAPPER.readValue(text, Report.class);
        } catch (JacksonException e) {
            throw new BadInputException(
                    "the input '" + SiteDefinition.REPORT_INPUT + "' gave a report that cannot be read");
        }
    }

    /** Returns whether the role has changed. */
    private boolean assume() {
        Registered site =
                parts.rulebook().catalog().list(Kind.SITE).stream().findFirst().orElse(null);
        SiteDefinition.Role named =
                site == null || !parts.context().isLive() ? null : ((SiteDefinition) site.definition()).role();
        String sender = site == null ? "" : site.incarnation();
        String wanted = named == null ? "" : named + " " + sender;
        if (wanted.equals(madeFor)) {
            return false;
        }
        madeFor = wanted;
        if (named == null) {
            role = null;
        } else {
            var reports = new ReportWriter(parts.context(), sender, named);
            role = named == SiteDefinition.Role.SHARD ? new Shard(parts, reports) : new Overview(parts, reports);
        }
        parts.context().setSharding(role == null ? Sharding.NONE : role);
        return true;
    }
}
