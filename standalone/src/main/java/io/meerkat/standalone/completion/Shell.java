package io.meerkat.standalone.completion;

import io.meerkat.model.value.Node;
import io.meerkat.standalone.completion.CommandOutline.Flag;
import io.meerkat.standalone.completion.CommandOutline.Value;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Writes each shell's completion script. Picocli's own script is for bash, and zsh can only emulate it, without
 * descriptions.
 */
enum Shell {
    BASH,
    ZSH,
    FISH;

    String script(List<CommandOutline> commands) {
        return switch (this) {
            case BASH -> bash(commands);
            case ZSH -> zsh(commands);
            case FISH -> "complete -c meerkat -f\n" + each(commands, "", Shell::fish);
        };
    }

    @Override
    public String toString() {
        return Node.spelling(this);
    }

    private static String bash(List<CommandOutline> commands) {
        return """
                _meerkat() {
                    local word=$2 before=$3 flags= words= files= before_file= before_text=
                    [[ $before = = ]] && before=${COMP_WORDS[COMP_CWORD-2]}
                    COMPREPLY=()
                    if ((COMP_CWORD == 1)); then
                        COMPREPLY=($(compgen -W '%s --help --version' -- "$word"))
                        return
                    fi
                    case ${COMP_WORDS[1]} in
                %s    esac
                    if [[ " $before_file " = *" $before "* ]]; then
                        files=1
                    elif [[ " $before_text " = *" $before "* ]]; then
                        files=
                    elif [[ $word = -* || -z $files$words ]]; then
                        COMPREPLY=($(compgen -W "$flags" -- "$word"))
                    elif ((COMP_CWORD == 2)); then
                        COMPREPLY=($(compgen -W "$words" -- "$word"))
                    fi
                    # With nothing offered, bash completes files itself, and quotes their names.
                    [[ $files ]] || compopt +o default 2>/dev/null
                    return 0
                }
                complete -o default -F _meerkat meerkat
                """.formatted(
                each(commands, " ", CommandOutline::name),
                each(
                        commands,
                        "",
                        command -> "        %s) flags='%s' words='%s' files=%s before_file='%s' before_text='%s' ;;\n"
                                .formatted(
                                        command.name(),
                                        each(command.flags(), " ", Flag::name),
                                        String.join(" ", command.words()),
                                        command.takesFiles() ? "1" : "",
                                        String.join(" ", command.flagsWith(Value.FILE)),
                                        String.join(" ", command.flagsWith(Value.TEXT)))));
    }

    private static String zsh(List<CommandOutline> commands) {
        return """
                #compdef meerkat
                _meerkat() {
                    local -a subcommands=(
                %s    )
                    if ((CURRENT == 2)); then
                        _describe command subcommands
                        return
                    fi
                    shift words
                    ((CURRENT--))
                    case $words[1] in
                %s    esac
                }
                if [[ $funcstack[1] = _meerkat ]]; then _meerkat "$@"; else compdef _meerkat meerkat; fi
                """.formatted(
                        each(commands, "", command -> "        '" + command.name() + ":" + command.about() + "'\n"),
                        each(commands, "", Shell::zshCase));
    }

    private static String zshCase(CommandOutline command) {
        String flags = each(command.flags(), "", flag -> {
            String value = switch (flag.value()) {
                case NONE -> "";
                case FILE -> ":file:_files";
                case TEXT -> ":value: ";
            };
            String equals = !value.isEmpty() && flag.name().startsWith("--") ? "=" : "";
            return "            '*" + flag.name() + equals + "[" + flag.about() + "]" + value + "' \\\n";
        });
        return "        " + command.name() + ") _arguments \\\n" + flags + "            "
                + (command.words().isEmpty() ? "" : "'1:word:(" + String.join(" ", command.words()) + ")' ")
                + (command.takesFiles() ? "'*:file:_files'" : "'*:name: '") + " ;;\n";
    }

    private static String fish(CommandOutline command) {
        String within = "complete -c meerkat -n 'test \"$(commandline -opc | head -n 2 | tail -n +2)\" = "
                + command.name() + "' ";
        return "complete -c meerkat -n __fish_use_subcommand -a " + command.name() + " -d '" + command.about() + "'\n"
                + (command.takesFiles() ? within + "-F\n" : "")
                + (command.words().isEmpty()
                        ? ""
                        : within + "-n '__fish_is_nth_token 2' -a '" + String.join(" ", command.words()) + "'\n")
                + each(command.flags(), "", flag -> {
                    String value = switch (flag.value()) {
                        case NONE -> "";
                        case FILE -> " -rF";
                        case TEXT -> " -x";
                    };
                    return within + flag.name().replaceFirst("^-(?!-)", "-s ").replaceFirst("^--", "-l ") + value
                            + " -d '" + flag.about() + "'\n";
                });
    }

    private static <T> String each(List<T> items, String separator, Function<T, String> text) {
        return items.stream().map(text).collect(Collectors.joining(separator));
    }
}
