package io.meerkat.standalone.watch;

import io.meerkat.formats.definition.MaskedDefinitions;
import io.meerkat.formats.definition.ServedDefinitions;
import io.meerkat.formats.definition.YamlText;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.RouteDefinition;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.standalone.cli.Nouns;
import io.meerkat.standalone.cli.OutputFormat;
import io.meerkat.standalone.cli.ResultTable;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.remote.ApiRequest;
import io.meerkat.standalone.remote.SiteClient;
import io.meerkat.standalone.remote.SiteOptions;
import io.meerkat.standalone.remote.SiteTimes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code meerkat get}. */
@Command(
        name = "get",
        description = {
            "Show a running site's definitions, sensors, readings, alarms, history or health.",
            "Definitions come as YAML or JSON that 'meerkat apply' takes back, and all else as a table."
        },
        footer = {
            "  meerkat get sources",
            "  meerkat get rule freezer-warm",
            "  meerkat get definitions > site.yaml",
            "  meerkat get composites --rule freezer-warm --since 7d --csv > week.csv",
            "  meerkat get readings --source freezer-1 --since 7d --csv > readings.csv",
            "  meerkat get executions --status failed",
            "  meerkat get audit --target rules/freezer-warm",
            "  meerkat get thresholds road --key ring-road",
            "  meerkat get baselines pump"
        })
public final class GetCommand implements Runnable {
    private static final int NEWEST_SHOWN = 50;
    private static final String DEFINITIONS = "definitions";
    private static final List<String> FILTERS = List.of(
            "--rule",
            "--route",
            "--alarm",
            "--key",
            "--source",
            "--type",
            "--since",
            "--until",
            "--action",
            "--status",
            "--author",
            "--operation",
            "--target",
            "--limit",
            "--all");
    private static final List<String> NOUNS = Stream.of(
                    Stream.of(DEFINITIONS),
                    Arrays.stream(Kind.values()).map(Kind::plural),
                    Arrays.stream(Listing.values()).map(Node::spelling))
            .flatMap(nouns -> nouns)
            .toList();

    private final Terminal terminal;
    private long shown;

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "WHAT",
            completionCandidates = Subjects.class,
            description = "One of ${COMPLETION-CANDIDATES}.")
    private @Nullable String what;

    @Parameters(
            index = "1..*",
            paramLabel = "NAME",
            description = "Only these definitions, or only the thresholds or baselines of these models.")
    private List<String> names = new ArrayList<>();

    @Mixin
    private FilterOptions filters = new FilterOptions();

    @Option(names = "--source", paramLabel = "S", description = "Only the readings of this device.")
    private @Nullable String source;

    @Option(names = "--type", paramLabel = "TYPE", description = "Only the readings of this type.")
    private @Nullable String type;

    @Option(names = "--until", paramLabel = "T", description = "Only those up to this time, or this long ago.")
    private @Nullable String until;

    @Option(names = "--route", paramLabel = "NAME", description = "Only the alarm groups or executions of this route.")
    private @Nullable String route;

    @Option(
            names = "--alarm",
            paramLabel = "ID",
            description = "Only the executions for this alarm: who was told, and what ran.")
    private @Nullable String alarm;

    @Option(names = "--action", paramLabel = "NAME", description = "Only the executions of this action.")
    private @Nullable String action;

    @Option(names = "--status", paramLabel = "S", description = "Only executions with this status, such as failed.")
    private @Nullable String status;

    @Option(names = "--author", paramLabel = "NAME", description = "Only the audit entries of this token.")
    private @Nullable String author;

    @Option(
            names = "--operation",
            paramLabel = "OP",
            description = "Only the audit entries of this kind, such as mute-rule.")
    private @Nullable String operation;

    @Option(
            names = "--target",
            paramLabel = "PATH",
            description = "Only the audit entries about this, such as rules/warm.")
    private @Nullable String target;

    @Option(
            names = "--all",
            description = "Every item of a history. A table otherwise has the newest " + NEWEST_SHOWN + ".")
    private boolean all;

    @Mixin
    private OutputFormat.Options formats = new OutputFormat.Options();

    @Mixin
    private SiteOptions options = new SiteOptions();

    static final class Subjects implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return NOUNS.iterator();
        }
    }

    public GetCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        if (what == null) {
            throw new BadInputException("say what to get: " + String.join(", ", NOUNS));
        }
        String noun = Nouns.oneOf(what, NOUNS);
        OutputFormat format = formats.chosen();
        if (noun.equals(DEFINITIONS) || Nouns.kind(noun).isPresent()) {
            check(noun, filter -> false, !noun.equals(DEFINITIONS));
            showDefinitions(Nouns.kind(noun).map(List::of).orElse(List.of(Kind.values())), format);
        } else {
            Listing listing = Node.root(noun).oneOf(Listing.class);
            check(noun, listing::takes, listing == Listing.THRESHOLDS || listing == Listing.BASELINES);
            if (listing == Listing.READINGS) {
                showReadings(format);
            } else {
                show(listing, format);
            }
        }
        if (shown == 0) {
            String counted = switch (noun) {
                case "unlisted" -> "unlisted sources";
                case "derived" -> "derived fields";
                case "audit" -> "audit entries";
                default -> noun;
            };
            terminal.note("No " + counted + " were found.");
        }
    }

    /** Refuses a filter that does not apply, since ignoring it would make the whole list look like a filtered one. */
    private void check(String noun, Predicate<String> takes, boolean takesNames) {
        List<String> given = FILTERS.stream()
                .filter(spec.commandLine().getParseResult()::hasMatchedOption)
                .toList();
        List<String> usable = FILTERS.stream().filter(takes).toList();
        String hint = usable.isEmpty() ? "" : "; they take " + String.join(", ", usable);
        given.stream().filter(takes.negate()).findFirst().ifPresent(filter -> {
            throw new BadInputException(filter, "does not apply to " + noun + hint);
        });
        if (route != null && filters.rule != null) {
            throw new BadInputException("--route", "cannot be combined with --rule");
        }
        if (all && given.contains("--limit")) {
            throw new BadInputException("--all", "cannot be combined with --limit");
        }
        if (!takesNames && !names.isEmpty()) {
            throw new BadInputException("unexpected argument '" + names.get(0) + "' after " + noun + hint);
        }
    }

    /** All are fetched before any is printed, so that a failure leaves no file that looks whole. */
    private void showDefinitions(List<Kind> kinds, OutputFormat format) {
        if (format == OutputFormat.CSV) {
            throw new BadInputException("--csv", "definitions come as YAML, or with --json as JSON");
        }
        SiteClient site = options.site();
        List<Node> found = new ArrayList<>();
        for (Kind kind : kinds) {
            if (names.isEmpty()) {
                found.addAll(site.list(ApiRequest.get(ApiRequest.routeOf(kind))));
            }
            names.stream()
                    .distinct()
                    .forEach(name -> found.add(site.call(ApiRequest.get(ApiRequest.routeOf(kind, name)))));
        }
        for (Node served : found) {
            if (format == OutputFormat.JSON) {
                terminal.result(Json.write(served.value()));
            } else {
                // Every document starts with a separator, so that the output of several calls can be joined.
                terminal.result("--- # version " + served.get("version").text());
                YamlText.of(Node.root(ServedDefinitions.asWritten(served.value()))
                                .object())
                        .lines()
                        .forEach(terminal::result);
            }
        }
        if (found.stream().anyMatch(served -> MaskedDefinitions.isMasked(served.object()))) {
            terminal.warn("values that could hold a key are shown as " + MaskedDefinitions.MASK
                    + ", so these definitions cannot be applied; the admin token gets them whole");
        }
        shown = found.size();
    }

    private void showReadings(OutputFormat format) {
        ApiRequest request = ApiRequest.get("/readings")
                .with("source", source)
                .with("type", type)
                .with("since", SiteTimes.checked("--since", filters.since))
                .with("until", SiteTimes.checked("--until", until));
        long most = filters.limitOr(format == OutputFormat.TABLE && !all ? NEWEST_SHOWN : Long.MAX_VALUE);
        shown = new ReadingsExport(options.site(), terminal, request, most).print(format);
    }

    private void show(Listing listing, OutputFormat format) {
        SiteClient site = options.site();
        var table = new ResultTable(terminal, format, listing.headings(format));
        if (format == OutputFormat.TABLE && listing != Listing.CLUSTER) {
            terminal.showTimesIn(site.calendar().zone());
        }
        Predicate<Node> print = item -> {
            shown++;
            if (format == OutputFormat.JSON) {
                terminal.result(Json.write(item.value()));
            } else {
                listing.add(item, format, table);
            }
            return !terminal.isClosed();
        };
        List<String> problems = List.of();
        boolean more = false;
        if (listing == Listing.CLUSTER) {
            Node cluster = site.call(ApiRequest.get("/cluster"));
            more = !cluster.get("replicas").items().stream().allMatch(print);
            problems = cluster.get("problems").items(Node::text);
        } else {
            boolean brief = listing.isHistory() && format == OutputFormat.TABLE && !all;
            long most = filters.limitOr(brief ? NEWEST_SHOWN : Long.MAX_VALUE);
            for (ApiRequest list : requests(listing, site)) {
                more |= shown >= most || read(list, listing.isHistory(), most - shown, site, print);
            }
        }
        if (shown == 0) {
            FilterOptions.whyUnknown(Kind.RULE, filters.rule, site)
                    .or(() -> FilterOptions.whyUnknown(Kind.ACTION, action, site))
                    .or(() -> FilterOptions.whyUnknown(Kind.ROUTE, route, site))
                    .ifPresent(reason -> {
                        throw new BadInputException(reason);
                    });
        }
        table.flush();
        problems.forEach(terminal::warn);
        if (more && !terminal.isClosed()) {
            terminal.note(
                    listing.isHistory()
                            ? "These are the newest " + shown + ". Use --limit N or --all for more."
                            : "These are the first " + shown + ".");
        }
    }

    /**
     * Prints up to {@code most} items, and returns whether any were left out. A history keeps its newest, and prints
     * them oldest first.
     */
    private static boolean read(ApiRequest list, boolean isHistory, long most, SiteClient site, Predicate<Node> print) {
        if (!isHistory || most == Long.MAX_VALUE) {
            return site.forEachWhile(list, most, print);
        }
        Deque<Node> newest = new ArrayDeque<>();
        boolean more = site.forEachWhile(list.with("order", "newest"), most, newest::offerFirst);
        return newest.stream().allMatch(print) && more;
    }

    private List<ApiRequest> requests(Listing listing, SiteClient site) {
        Stream<String> routes = Stream.of((listing == Listing.UNLISTED ? "/sources/" : "/") + Node.spelling(listing));
        if (listing == Listing.THRESHOLDS || listing == Listing.BASELINES) {
            List<String> models = names.isEmpty()
                    ? site.list(ApiRequest.get("/models")).stream()
                            .map(model -> model.get("name").text())
                            .toList()
                    : names;
            if (listing == Listing.BASELINES) {
                return models.stream()
                        .distinct()
                        .map(model -> ApiRequest.get("/baselines")
                                .with("model", model)
                                .with("key", filters.key))
                        .toList();
            }
            routes = models.stream().distinct().map(model -> ApiRequest.routeOf(Kind.MODEL, model) + "/thresholds");
        }
        return routes.map(path -> ApiRequest.get(path)
                        .with(
                                "rule",
                                listing == Listing.EXECUTIONS && route != null
                                        ? RouteDefinition.AS_RULE_PREFIX + route
                                        : filters.rule)
                        .with("route", listing == Listing.EXECUTIONS ? null : route)
                        .with("key", filters.key)
                        .with("since", filters.since(site))
                        .with("until", SiteTimes.checked("--until", until))
                        .with("author", author)
                        .with("operation", operation)
                        .with("target", target)
                        .with("action", action)
                        .with("alarm", alarm)
                        .with("status", status))
                .toList();
    }
}
