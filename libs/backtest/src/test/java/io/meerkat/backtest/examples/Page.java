package io.meerkat.backtest.examples;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The fenced blocks and tables of a Markdown page, in order. */
final class Page {
    static final Path ROOT = Path.of(System.getProperty("meerkat.root", "../.."));

    /** Other ways to write code in Markdown, in which an example would go unchecked. */
    private static final Pattern STRAY_CODE = Pattern.compile("[\\s>]+```.*|[\\s>]*~~~.*|(\t| {4}).*|[\\s>]+\\|.*");

    sealed interface Part {
        int line();
    }

    /** {@code info} is what follows the opening fence. */
    record Block(int line, String info, String text) implements Part {}

    record Table(int line, List<String> header, List<List<String>> rows) implements Part {}

    private Page() {}

    static List<Part> read(String name) throws IOException {
        return parse(Files.readString(ROOT.resolve(name)));
    }

    static List<Part> parse(String markdown) {
        List<String> lines = markdown.lines().toList();
        List<Part> parts = new ArrayList<>();
        int at = 0;
        while (at < lines.size()) {
            String line = lines.get(at++);
            List<String> rest = lines.subList(at, lines.size());
            if (line.startsWith("```") && rest.contains("```")) {
                List<String> body = rest.subList(0, rest.indexOf("```"));
                parts.add(new Block(at, line.substring(3), String.join("\n", body)));
                at += body.size() + 1;
            } else if (line.startsWith("|")) {
                List<String> body =
                        rest.stream().takeWhile(row -> row.startsWith("|")).toList();
                parts.add(new Table(
                        at, cells(line), body.stream().skip(1).map(Page::cells).toList()));
                at += body.size();
            } else if (line.startsWith("```") || STRAY_CODE.matcher(line).matches()) {
                throw new AssertionError("line " + at + " is code or a table in a form that is not checked");
            }
        }
        return parts;
    }

    /** A cell that is one code span loses its backticks. */
    private static List<String> cells(String row) {
        return Stream.of(row.substring(1, row.length() - 1).split("(?<!\\\\)\\|", -1))
                .map(cell -> cell.strip().replace("\\|", "|").replaceAll("^`([^`]*)`$|^`` (.*) ``$", "$1$2"))
                .toList();
    }
}
