package io.meerkat.model.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.model.BadInputException;
import io.meerkat.model.template.Template;
import java.net.URLDecoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses and matches MQTT topics and filters. Values are escaped so that each stays within its level. */
public final class Topics {
    private static final int LONGEST = 1_024;

    private Topics() {}

    /** A topic to publish on. */
    public static CallText parse(String text) {
        CallText topic = read(text);
        String sample = topic.render(slot -> "x");
        if (sample.contains("+") || sample.contains("#")) {
            throw new BadInputException("+ and # are wildcards, which only a subscription may have");
        }
        return topic;
    }

    /** A filter to subscribe to. A placeholder in it stands for any one level, as {@code +} does. */
    public static CallText parseFilter(String text) {
        CallText filter = read(text);
        List<String> levels = levels(filterOf(filter));
        for (int i = 0; i < levels.size(); i++) {
            String level = levels.get(i);
            if (level.contains("+") && level.length() > 1) {
                throw new BadInputException("a + or a placeholder must be a whole level, between slashes");
            }
            if (level.contains("#") && (level.length() > 1 || i < levels.size() - 1)) {
                throw new BadInputException("a # must be the whole of the last level");
            }
        }
        return filter;
    }

    /** Returns the filter to subscribe with, which has {@code +} for each placeholder. */
    public static String filterOf(CallText filter) {
        return filter.render(slot -> "+");
    }

    /** The value that a topic, which matches the filter, has in the place of a placeholder; null if there is none. */
    public static @Nullable String valueIn(String topic, CallText filter, String placeholder) {
        // No topic can hold this character, so it marks the level.
        String mark = "\0";
        String marked = filter.render(slot -> nameOf(slot).equals(placeholder) ? mark : "+");
        int index =
                levels(topic.startsWith("$") ? marked : withoutPrefix(marked)).indexOf(mark);
        List<String> levels = levels(topic);
        return index < 0 || index >= levels.size() ? null : unescape(levels.get(index));
    }

    /** Whether some topic matches both filters. A topic is a filter that only itself matches. */
    public static boolean overlap(String one, String other) {
        // A wildcard at the start does not match the broker's own topics.
        if (one.startsWith("$") != other.startsWith("$")) {
            return false;
        }
        List<String> left = levels(one);
        List<String> right = levels(other);
        for (int i = 0; i < Math.max(left.size(), right.size()); i++) {
            String a = i < left.size() ? left.get(i) : null;
            String b = i < right.size() ? right.get(i) : null;
            if ("#".equals(a) || "#".equals(b)) {
                return true;
            }
            if (a == null || b == null || !(a.equals(b) || a.equals("+") || b.equals("+"))) {
                return false;
            }
        }
        return true;
    }

    /** What stands between a placeholder's braces. */
    public static String nameOf(CallText.Slot slot) {
        return slot instanceof CallText.Field field ? field.path().text() : "secret." + ((CallText.Secret) slot).name();
    }

    /** Whether a value's character can stand for itself. A leading {@code $} would make the topic the broker's own. */
    static boolean isPlain(int c) {
        return isAllowed(c) && "/+#%$".indexOf(c) < 0;
    }

    /** Brokers hang up on a client that sends control characters or non-characters. */
    private static boolean isAllowed(int c) {
        boolean nonCharacter = (c & 0xFFFE) == 0xFFFE || (c >= 0xFDD0 && c <= 0xFDEF);
        return !Character.isISOControl(c) && Character.getType(c) != Character.SURROGATE && !nonCharacter;
    }

    private static String unescape(String level) {
        try {
            return URLDecoder.decode(level, UTF_8);
        } catch (IllegalArgumentException e) {
            // The level is not percent-encoded, so its % is meant literally.
            return level;
        }
    }

    private static CallText read(String text) {
        if (text.isBlank() || text.length() > LONGEST) {
            throw new BadInputException("a topic has from 1 to " + LONGEST + " characters");
        }
        if (!text.codePoints().allMatch(Topics::isAllowed)) {
            throw new BadInputException("a topic cannot hold control characters, such as a line break");
        }
        return CallText.of(Template.parse(text), PlaceholderContext.TOPIC);
    }

    private static List<String> levels(String topic) {
        return List.of(topic.split("/", -1));
    }

    /**
     * Returns the filter that a subscription's messages match. EMQX takes these prefixes as a way of subscribing, and
     * delivers each message under its own topic.
     */
    public static String withoutPrefix(String filter) {
        return filter.replaceFirst("^\\$(queue|exclusive|share/[^/]+)/", "");
    }
}
