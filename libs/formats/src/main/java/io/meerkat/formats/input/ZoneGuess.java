package io.meerkat.formats.input;

import static java.util.Objects.requireNonNullElse;

import io.meerkat.formats.text.Errors;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the zone of local times, where a file states it. */
final class ZoneGuess {
    private static final String OFFSET = "(?<sign>[-+\u2212]) ?(?<hours>\\d\\d?)(?::?(?<minutes>[0-5]\\d))?(?![\\d.])";
    private static final Pattern NAMED_OFFSET = Pattern.compile("(?i)(?:utc|gmt)\\s*" + OFFSET);
    private static final Pattern BARE_OFFSET = Pattern.compile("(?:^|[ (\\[,;])(?=.\\d\\d:?\\d\\d)" + OFFSET);
    private static final Pattern UTC = Pattern.compile("(?i)(?:utc|gmt|zulu)(?!\\s*[-+]\\s*\\d)");
    private static final Pattern REGION = Pattern.compile("[A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+)+");
    private static final Pattern ABBREVIATION = Pattern.compile("\\b(?:[A-Z]{1,2}[SD]T|[CEW]ET|MES?Z|MSK)\\b");
    private static final Pattern ZONE_LINE = Pattern.compile("(?im)^.*(?:time ?zone|zeitzone|utc|gmt).*$");

    private ZoneGuess() {}

    /**
     * @param titles those of the time's columns
     * @param elsewhere the lines above the header, and any field that names a zone
     */
    static Choice of(String titles, String elsewhere) {
        Optional<String> titled = zoneIn(titles);
        if (titled.isPresent()) {
            return Choice.certain(Map.of("zone", titled.get()));
        }
        Matcher abbreviation = ABBREVIATION.matcher(titles);
        if (abbreviation.find()) {
            return new Choice(
                    Map.of(),
                    List.of(),
                    List.of(
                            "the header gives the zone as " + abbreviation.group()
                                    + ", and such letters do not settle an offset; set zone to a place like America/Chicago, or to a fixed offset like UTC-06:00"));
        }
        Matcher line = ZONE_LINE.matcher(elsewhere);
        if (titles.toLowerCase(Locale.ROOT).contains("local") || !line.find()) {
            return Choice.NONE;
        }
        return new Choice(
                zoneIn(line.group())
                        .map(zone -> Map.<String, Object>of("zone", zone))
                        .orElse(Map.of()),
                List.of(),
                List.of("the file says " + Errors.quote(line.group().strip())
                        + "; check that the input's zone is that of its times"));
    }

    private static Optional<String> zoneIn(String text) {
        Matcher region = REGION.matcher(text);
        while (region.find()) {
            if (ZoneId.getAvailableZoneIds().contains(region.group())) {
                return Optional.of(region.group());
            }
        }
        return Stream.of(NAMED_OFFSET.matcher(text), BARE_OFFSET.matcher(text))
                .filter(offset -> offset.find() && Integer.parseInt(offset.group("hours")) <= 14)
                .map(offset -> String.format(
                        Locale.ROOT,
                        "UTC%s%02d:%s",
                        offset.group("sign").equals("+") ? "+" : "-",
                        Integer.parseInt(offset.group("hours")),
                        requireNonNullElse(offset.group("minutes"), "00")))
                .findFirst()
                .or(() -> UTC.matcher(text).find() ? Optional.of("UTC") : Optional.empty());
    }
}
