package io.meerkat.standalone;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every link within the project's Markdown leads to a file, and to a heading if it names one. */
class ManualLinksTest {
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)\\s]+)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");

    @Test
    void noLinkIsBroken() throws IOException {
        List<Path> pages = new ArrayList<>(Manual.pages());
        pages.addAll(List.of(Call.ROOT.resolve("README.md"), Call.ROOT.resolve("CHANGELOG.md")));
        pages.addAll(readmesIn("examples"));
        pages.addAll(readmesIn("libs"));

        assertThat(pages.stream().flatMap(page -> brokenLinks(page).map(link -> page + ": " + link)))
                .isEmpty();
    }

    @Test
    void theIndexListsEveryPage() throws IOException {
        Path index = Manual.FOLDER.resolve("README.md");

        assertThat(links(index).map(Manual.FOLDER::resolve))
                .containsAll(Manual.pages().stream()
                        .filter(page -> !page.equals(index))
                        .toList());
    }

    @Test
    void aBrokenLinkWouldBeNoticed(@TempDir Path folder) {
        Call.write(folder, "other.md", "# A rule's `key`, again\n```sh\n# comment\n```\n");
        Path page = Call.write(folder, "page.md", """
                # Top
                [a](#top) [b](other.md#a-rules-key-again) [c](https://example.org/gone)
                [d](#bottom) [e](gone.md) [f](other.md#comment)
                """);

        assertThat(brokenLinks(page)).containsExactly("#bottom", "gone.md", "other.md#comment");
    }

    /** Looks only at the folder and its direct subfolders, since a build may be changing those below. */
    private static List<Path> readmesIn(String name) throws IOException {
        try (Stream<Path> folders = Files.walk(Call.ROOT.resolve(name), 1)) {
            return folders.map(folder -> folder.resolve("README.md"))
                    .filter(Files::exists)
                    .toList();
        }
    }

    private static Stream<String> links(Path page) {
        return LINK.matcher(Manual.withoutBlocks(page)).results().map(link -> link.group(1));
    }

    private static Stream<String> brokenLinks(Path page) {
        return links(page).filter(link -> {
            String[] parts = link.split("#", 2);
            Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
            return !Files.exists(target)
                    || (parts.length == 2 && anchors(target).noneMatch(parts[1]::equals));
        });
    }

    /** GitHub makes an anchor of a heading by dropping its punctuation and joining its words with hyphens. */
    private static Stream<String> anchors(Path page) {
        return HEADING.matcher(Manual.withoutBlocks(page))
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'));
    }
}
