package io.meerkat.standalone.completion;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * What a completion script needs to know about one command.
 *
 * @param words what its first operand may be, if that is one of a few
 * @param takesFiles whether files are among its operands
 */
record CommandOutline(String name, String about, List<Flag> flags, List<String> words, boolean takesFiles) {
    /** The kind of value that an option takes. */
    enum Value {
        NONE,
        FILE,
        TEXT
    }

    /** One name of an option. */
    record Flag(String name, String about, Value value) {}

    static List<CommandOutline> of(CommandLine root) {
        List<String> names = List.copyOf(root.getSubcommands().keySet());
        return root.getSubcommands().values().stream()
                .map(command -> of(command.getCommandSpec(), names))
                .toList();
    }

    /** The names of the options that take this kind of value. */
    List<String> flagsWith(Value value) {
        return flags.stream()
                .filter(flag -> flag.value() == value)
                .map(Flag::name)
                .toList();
    }

    private static CommandOutline of(CommandSpec command, List<String> commands) {
        List<Flag> flags = new ArrayList<>();
        for (OptionSpec option : command.options()) {
            Value value = option.typeInfo().isBoolean() ? Value.NONE : isFile(option) ? Value.FILE : Value.TEXT;
            List.of(option.names()).forEach(name -> flags.add(new Flag(name, about(option.description()), value)));
        }
        List<String> words = new ArrayList<>(command.helpCommand() ? commands : List.of());
        command.positionalParameters().stream()
                .filter(operand -> operand.completionCandidates() != null)
                .forEach(operand -> operand.completionCandidates().forEach(words::add));
        boolean takesFiles = command.positionalParameters().stream().anyMatch(CommandOutline::isFile)
                || (words.isEmpty() && command.findOption("-f") != null);
        return new CommandOutline(
                command.name(), about(command.usageMessage().description()), flags, words, takesFiles);
    }

    private static boolean isFile(ArgSpec argument) {
        return List.of(argument.auxiliaryTypes()).contains(Path.class);
    }

    /** The first sentence, without the characters that a shell's quotes or completion give a meaning. */
    private static String about(String[] description) {
        return description[0].replaceFirst("\\.( .*)?$", "").replaceAll("['\\[\\]\\\\$`]", "");
    }
}
