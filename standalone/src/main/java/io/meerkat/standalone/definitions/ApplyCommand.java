package io.meerkat.standalone.definitions;

import io.meerkat.formats.definition.DefinitionFolders;
import io.meerkat.formats.text.Errors;
import io.meerkat.messages.catalog.Catalog;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.value.Node;
import io.meerkat.standalone.cli.CommandFailedException;
import io.meerkat.standalone.cli.DefinitionPaths;
import io.meerkat.standalone.cli.OutputFormat;
import io.meerkat.standalone.cli.RegistrationPlan;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.remote.SiteClient;
import io.meerkat.standalone.remote.SiteOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code meerkat apply}. */
@Command(
        name = "apply",
        description = {
            "Register definitions with a running site.",
            "All are checked first, and each is registered after those that it names.",
            "Repeat --url to register them with several sites."
        },
        footer = {
            "  meerkat apply -f examples/vertical-farm",
            "  meerkat apply -f site/ -R --prune --diff",
            "  meerkat apply -f site/ --url https://farm.example --token-file admin-token"
        })
public final class ApplyCommand implements Callable<Integer> {
    /** The exit code of a dry run that has found something, which a job can tell from a failure to look. */
    private static final int FOUND = 3;

    /** What a dry run can be told to fail on. */
    enum Finding {
        CHANGE,
        EFFECT,
        WARNING
    }

    private final Terminal terminal;

    @Option(
            names = {"-f", "--definitions"},
            paramLabel = "DEFS",
            arity = "1..*",
            required = true,
            description = DefinitionPaths.HELP)
    private List<Path> paths = new ArrayList<>();

    @Option(names = "--dry-run", description = "Say what would change, and change nothing.")
    private boolean dryRun;

    @Option(
            names = {"-R", "--recursive"},
            description = "Read the subfolders of each folder too.")
    private boolean recursive;

    @Option(names = "--diff", description = "A dry run that also shows the lines that would change.")
    private boolean diff;

    @Option(
            names = "--fail-on",
            paramLabel = "WHAT",
            split = ",",
            description = "A dry run that exits with 3 on any: change, effect (on alarms or state) or warning.")
    private List<String> failOn = new ArrayList<>();

    @Option(
            names = "--prune",
            description = "Delete what the site has and the files lack, of the kinds that the files have.")
    private boolean prune;

    @Option(names = "--force", description = "Prune even most of a kind, or what another definition needs.")
    private boolean force;

    @Mixin
    private OutputFormat.Options format = new OutputFormat.Options();

    @Mixin
    private SiteOptions options = new SiteOptions();

    public ApplyCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        if (diff && format.chosen() == OutputFormat.CSV) {
            throw new BadInputException("--diff", "cannot be combined with --csv");
        }
        if (force && !prune) {
            throw new BadInputException("--force", "only applies to --prune");
        }
        List<Finding> fatal = failOn.stream()
                .map(word -> new Node(word, "--fail-on").oneOf(Finding.class))
                .toList();
        var asked = new SiteUpdate.Options(
                dryRun || diff || !fatal.isEmpty(),
                diff,
                prune,
                force,
                !fatal.isEmpty() && !fatal.equals(List.of(Finding.CHANGE)));
        List<Definition> definitions = read();
        RegistrationPlan.simulate(definitions, new Catalog());
        List<SiteClient> sites = options.sites();
        var changes = new ChangePrinter(terminal, format.chosen(), sites.size() > 1);
        Set<Finding> found = EnumSet.noneOf(Finding.class);
        List<String> failures = new ArrayList<>();
        for (SiteClient site : sites) {
            String place = sites.size() > 1 ? site.name() + ": " : "";
            changes.begin(site.name());
            try {
                found.addAll(new SiteUpdate(site, definitions, asked, terminal).run(changes));
                terminal.note(place
                        + changes.tally()
                        + (asked.dryRun() ? ". This was a dry run, and nothing was changed." : "."));
            } catch (BadInputException | CommandFailedException e) {
                if (sites.size() == 1) {
                    throw e;
                }
                // The other shards must not wait for this one.
                terminal.error(place + e.getMessage());
                failures.add(site.name());
            }
        }
        if (!failures.isEmpty()) {
            throw new CommandFailedException("failed at " + failures.size() + " of " + sites.size() + " sites: "
                    + String.join(" and ", failures) + ". It is safe to apply again to all of them.");
        }
        found.retainAll(fatal);
        found.forEach(finding -> terminal.note("The dry run met --fail-on " + Node.spelling(finding) + "."));
        return found.isEmpty() ? ExitCode.OK : FOUND;
    }

    private List<Definition> read() {
        if (recursive) {
            return DefinitionPaths.read(DefinitionFolders.withSubfolders(paths), terminal);
        }
        List<String> passedOver = DefinitionPaths.subfoldersPassedOver(paths).stream()
                .map(Path::toString)
                .toList();
        if (!passedOver.isEmpty()) {
            String notice = "the subfolders " + Errors.list(passedOver) + " are passed over; -R reads them too";
            if (prune && !force) {
                throw new BadInputException("--prune", "it would delete what they define, because " + notice);
            }
            terminal.warn(notice);
        }
        return DefinitionPaths.read(paths, terminal);
    }
}
