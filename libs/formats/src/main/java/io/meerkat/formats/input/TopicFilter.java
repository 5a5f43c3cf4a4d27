package io.meerkat.formats.input;

import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.SubscriptionDefinition;
import java.util.List;

/**
 * The topics that an input reads.
 *
 * @param wanted MQTT filters, in which {@code #} may stand anywhere; with none, every topic is wanted
 */
record TopicFilter(List<String> wanted, List<String> unwanted) {
    static TopicFilter ofMessages(InputDefinition input) {
        return new TopicFilter(input.topics(), input.exceptTopics());
    }

    /** A recording may hold more than the broker would have sent to the input's subscription. */
    static TopicFilter ofRecording(InputDefinition input) {
        return input.topics().isEmpty() && input.from() instanceof SubscriptionDefinition.Mqtt subscription
                ? new TopicFilter(subscription.deliveredTopics(), input.exceptTopics())
                : ofMessages(input);
    }

    boolean takes(String topic) {
        return isWanted(topic) && !anyMatches(unwanted, topic);
    }

    boolean isWanted(String topic) {
        return wanted.isEmpty() || anyMatches(wanted, topic);
    }

    private static boolean anyMatches(List<String> filters, String topic) {
        for (String filter : filters) {
            if (matches(filter, topic)) {
                return true;
            }
        }
        return false;
    }

    private static boolean matches(String filter, String topic) {
        String[] steps = filter.split("/", -1);
        String[] levels = topic.split("/", -1);
        // Whether the steps so far can take up exactly so many levels.
        boolean[] reached = new boolean[levels.length + 1];
        reached[0] = true;
        for (String step : steps) {
            boolean[] next = new boolean[reached.length];
            for (int i = 0; i < next.length; i++) {
                next[i] = step.equals("#")
                        ? reached[i] || (i > 0 && next[i - 1])
                        : i > 0 && reached[i - 1] && (step.equals("+") || step.equals(levels[i - 1]));
            }
            reached = next;
        }
        return reached[levels.length];
    }
}
