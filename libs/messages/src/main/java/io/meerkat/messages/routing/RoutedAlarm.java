package io.meerkat.messages.routing;

import io.meerkat.model.event.Fields;

/**
 * What a route keeps of an alarm, or of a pattern's match.
 *
 * @param subject the same for every alarm of one rule and key, and different for each match
 * @param id the alarm's id, or that of the match
 * @param isMatch it has no clear, so it is over once it has been told
 * @param time when it was raised or matched, on its key's clock
 * @param fields what the placeholders of an action can name
 */
public record RoutedAlarm(
        String subject,
        String id,
        boolean isMatch,
        String rule,
        String key,
        String source,
        String severity,
        String message,
        long time,
        Fields fields) {
    private static final String TALLY = "tally/";
    private static final String BLIND_TALLY = TALLY + "blind/";

    /** The subject of a member that counts many alarms. See {@link Tallies}. */
    static String subjectOfTally(int number, boolean blind) {
        return (blind ? BLIND_TALLY : TALLY) + number;
    }

    static boolean isTally(String subject) {
        return subject.startsWith(TALLY);
    }

    static int numberOfTally(String subject) {
        return Integer.parseInt(subject.substring(subject.lastIndexOf('/') + 1));
    }

    boolean isBlindTally() {
        return subject.startsWith(BLIND_TALLY);
    }

    RoutedAlarm under(String otherSubject) {
        return new RoutedAlarm(otherSubject, id, isMatch, rule, key, source, severity, message, time, fields);
    }

    /** Stands for another alarm of its tally. The fields stay, since an action may need them to find its recipient. */
    RoutedAlarm unnamed(String otherId) {
        return new RoutedAlarm(
                subject, otherId, isMatch, rule, "", source, severity, "an alarm of " + rule, time, fields);
    }

    /** Roughly what it takes in memory as a member of a group. */
    long bytes() {
        long bytes = 700L + key.length() + source.length() + 2L * message.length();
        for (int slot = 0; slot < fields.names().size(); slot++) {
            Object value = fields.valueAt(slot);
            bytes += value == null || value instanceof Double
                    ? 12
                    : 56 + value.toString().length();
        }
        return bytes;
    }
}
