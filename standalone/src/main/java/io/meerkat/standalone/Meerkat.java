package io.meerkat.standalone;

import io.meerkat.formats.text.Spill;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Suggestions;
import io.meerkat.standalone.alarms.AckCommand;
import io.meerkat.standalone.alarms.MuteCommand;
import io.meerkat.standalone.alarms.UnmuteCommand;
import io.meerkat.standalone.backup.BackupCommand;
import io.meerkat.standalone.cases.TestCommand;
import io.meerkat.standalone.cli.CommandFailedException;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.completion.CompletionCommand;
import io.meerkat.standalone.control.CancelCommand;
import io.meerkat.standalone.control.RunCommand;
import io.meerkat.standalone.definitions.ApplyCommand;
import io.meerkat.standalone.definitions.DeleteCommand;
import io.meerkat.standalone.definitions.RowsCommand;
import io.meerkat.standalone.demo.DemoCommand;
import io.meerkat.standalone.files.BacktestCommand;
import io.meerkat.standalone.files.LearnCommand;
import io.meerkat.standalone.files.TryCommand;
import io.meerkat.standalone.report.ReportCommand;
import io.meerkat.standalone.send.SendCommand;
import io.meerkat.standalone.server.UpCommand;
import io.meerkat.standalone.watch.ExplainCommand;
import io.meerkat.standalone.watch.GetCommand;
import io.meerkat.standalone.watch.TailCommand;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code meerkat} command. */
@Command(
        name = "meerkat",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = Meerkat.Version.class,
        sortOptions = false,
        sortSynopsis = false,
        usageHelpWidth = 100,
        synopsisSubcommandLabel = "COMMAND",
        description = "Watches sensor streams, detects faults with rules, learns their thresholds, and acts.",
        commandListHeading = "%nCommands:%n",
        parameterListHeading = "%n",
        optionListHeading = "%n",
        footerHeading = "%nExamples:%n",
        footer = {
            "  meerkat demo",
            "  meerkat backtest -f rules.yaml readings.csv --report report.html",
            "  meerkat help apply",
            "",
            "Exit codes: 0 done, 1 failed, 2 wrong call or bad input."
        })
public final class Meerkat {
    private static final List<String> COMMANDS = List.of(
            "demo",
            "up",
            "try",
            "backtest",
            "learn",
            "test",
            "apply",
            "get",
            "delete",
            "rows",
            "send",
            "tail",
            "explain",
            "report",
            "run",
            "cancel",
            "ack",
            "mute",
            "unmute",
            "backup",
            "completion");

    private Meerkat() {}

    public static void main(String[] args) throws IOException {
        // Standard output is for results alone, so whatever a library prints or logs joins the warnings.
        System.setOut(System.err);
        String rehearsal = System.getProperty(Rehearsal.FOLDER);
        if (rehearsal != null) {
            Rehearsal.run(Path.of(rehearsal));
            System.exit(ExitCode.OK);
        }
        System.exit(run(new FileOutputStream(FileDescriptor.out), new FileOutputStream(FileDescriptor.err), args));
    }

    /** Runs one command and returns its exit code. One that serves returns when its thread is interrupted. */
    public static int run(OutputStream out, OutputStream err, String... args) {
        var terminal = new Terminal(out, err);
        var help = new StringWriter();
        // Picocli reads each command by reflection, which is slow, so only the one that was named is loaded.
        CommandLine commands = commands(
                        args.length > 0 && COMMANDS.contains(args[0]) ? List.of(args[0]) : COMMANDS, terminal)
                .setOut(new PrintWriter(help))
                .setParameterExceptionHandler((e, unused) -> wrongCall(e, terminal))
                .setExecutionExceptionHandler((e, command, parsed) -> failure(e, terminal));
        if (args.length == 0) {
            commands.getUsageMessage(CommandLine.Help.Ansi.OFF).lines().forEach(terminal::note);
            return ExitCode.USAGE;
        }

        int code;
        try {
            code = commands.execute(args);
        } catch (OutOfMemoryError e) {
            terminal.error("out of memory. Give Java more, as with JAVA_OPTS=-Xmx4g or java -Xmx4g");
            code = ExitCode.SOFTWARE;
        }
        help.toString().lines().forEach(terminal::result);
        return terminal.finish() ? code : Math.max(code, ExitCode.SOFTWARE);
    }

    static CommandLine everyCommand(Terminal terminal) {
        return commands(COMMANDS, terminal);
    }

    private static CommandLine commands(List<String> names, Terminal terminal) {
        var commands = new CommandLine(new Meerkat());
        names.forEach(name -> commands.addSubcommand(command(name, terminal)));
        var help = new CommandLine(new CommandLine.HelpCommand());
        help.getCommandSpec()
                .usageMessage()
                .header(new String[0])
                .description("Describe a command.")
                .footer("  meerkat help backtest");
        return commands.addSubcommand(help)
                .registerConverter(Path.class, Meerkat::path)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF));
    }

    private static Object command(String name, Terminal terminal) {
        return switch (name) {
            case "demo" -> new DemoCommand(terminal);
            case "up" -> new UpCommand(terminal);
            case "try" -> new TryCommand(terminal);
            case "backtest" -> new BacktestCommand(terminal);
            case "learn" -> new LearnCommand(terminal);
            case "test" -> new TestCommand(terminal);
            case "apply" -> new ApplyCommand(terminal);
            case "get" -> new GetCommand(terminal);
            case "delete" -> new DeleteCommand(terminal);
            case "rows" -> new RowsCommand(terminal);
            case "send" -> new SendCommand(terminal);
            case "tail" -> new TailCommand(terminal);
            case "explain" -> new ExplainCommand(terminal);
            case "report" -> new ReportCommand(terminal);
            case "run" -> new RunCommand(terminal);
            case "cancel" -> new CancelCommand(terminal);
            case "ack" -> new AckCommand(terminal);
            case "mute" -> new MuteCommand(terminal);
            case "unmute" -> new UnmuteCommand(terminal);
            case "backup" -> new BackupCommand(terminal);
            case "completion" -> new CompletionCommand(terminal, () -> everyCommand(terminal));
            default -> throw new IllegalArgumentException(name);
        };
    }

    private static int wrongCall(ParameterException e, Terminal terminal) {
        CommandLine command = e.getCommandLine();
        String message = String.valueOf(e.getMessage());
        if (e instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String word = unmatched.getUnmatched().get(0);
            if (word.startsWith("-")) {
                message = "there is no option '" + word + "'"
                        + Suggestions.hint(
                                word.split("=", 2)[0],
                                command.getCommandSpec().optionsMap().keySet());
            } else if (command.getParent() == null) {
                message = "there is no command '" + word + "'"
                        + Suggestions.hint(word, command.getSubcommands().keySet());
            } else {
                message = "unexpected argument '" + word + "'";
            }
        }
        terminal.error(message);
        terminal.note("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    private static Path path(String name) {
        try {
            return Path.of(name.equals("-") ? "/dev/stdin" : name);
        } catch (InvalidPathException e) {
            throw new CommandLine.TypeConversionException(describe(e));
        }
    }

    private static String describe(InvalidPathException e) {
        return "'" + e.getInput() + "' cannot be a file's name here. If it is not ASCII, use a UTF-8 locale, as with"
                + " LC_ALL=C.UTF-8";
    }

    private static int failure(Exception e, Terminal terminal) {
        if (e instanceof InvalidPathException unusable) {
            terminal.error(describe(unusable));
            return ExitCode.USAGE;
        }
        if (e instanceof BadInputException
                || e instanceof CommandFailedException
                || e instanceof Spill.FailedException) {
            terminal.error(String.valueOf(e.getMessage()));
            return e instanceof BadInputException
                            || (e instanceof CommandFailedException failed && failed.blamesInput())
                    ? ExitCode.USAGE
                    : ExitCode.SOFTWARE;
        }
        var trace = new StringWriter();
        e.printStackTrace(new PrintWriter(trace));
        terminal.error("an unexpected failure:\n" + trace.toString().replace("\t", "    "));
        return ExitCode.SOFTWARE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() throws IOException {
            var build = new Properties();
            try (InputStream in = Meerkat.class.getResourceAsStream("build.properties")) {
                build.load(in);
            }
            return new String[] {
                "Meerkat " + build.getProperty("version") + ", on Java " + System.getProperty("java.version")
            };
        }
    }
}
