package io.meerkat.standalone.completion;

import io.meerkat.standalone.cli.Terminal;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code meerkat completion}. */
@Command(
        name = "completion",
        description = {
            "Print a script with which a shell completes commands and options.",
            "Save it once, and source the file from ~/.bashrc, or from ~/.zshrc after compinit."
        },
        footer = {
            "  meerkat completion bash > ~/.meerkat.bash",
            "  meerkat completion zsh > ~/.meerkat.zsh",
            "  meerkat completion fish > ~/.config/fish/completions/meerkat.fish"
        })
public final class CompletionCommand implements Runnable {
    private final Terminal terminal;
    private final Supplier<CommandLine> everyCommand;

    @Parameters(paramLabel = "SHELL", description = "One of ${COMPLETION-CANDIDATES}.")
    private Shell shell = Shell.BASH;

    public CompletionCommand(Terminal terminal, Supplier<CommandLine> everyCommand) {
        this.terminal = terminal;
        this.everyCommand = everyCommand;
    }

    @Override
    public void run() {
        shell.script(CommandOutline.of(everyCommand.get())).lines().forEach(terminal::result);
    }
}
