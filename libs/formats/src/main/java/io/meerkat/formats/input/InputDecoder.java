package io.meerkat.formats.input;

import static java.util.Objects.requireNonNullElse;

import io.meerkat.formats.BadRows;
import io.meerkat.formats.Limits;
import io.meerkat.formats.text.Errors;
import io.meerkat.formats.text.Text;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.InputDefinition.Format;
import io.meerkat.model.event.Reading;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads messages and request bodies of any format through an input. Keeps no state between calls, so it can be shared. */
public final class InputDecoder {
    private static final Pattern SENML = Pattern.compile("(?i)\\s*application/sens?ml\\+json");

    private final InputDefinition input;
    private final Limits limits;

    public InputDecoder(InputDefinition input) {
        this(input, Limits.DEFAULT);
    }

    public InputDecoder(InputDefinition input, Limits limits) {
        this.input = input;
        this.limits = limits;
    }

    /** False for a topic that the input leaves out. */
    public boolean reads(@Nullable String topic) {
        return topic == null || TopicFilter.ofMessages(input).takes(topic);
    }

    /**
     * Hands over each reading in the order of the data, or throws {@link BadInputException}. Those before a bad row have
     * been handed over by then, so a caller that promises all or nothing collects them first. A message on a topic that
     * the input leaves out has none.
     */
    public InputReport decode(Payload payload, Consumer<Reading> consumer) {
        String topic = payload.topic();
        if (topic != null && !reads(topic)) {
            return new InputReport(0, 0, List.of("the input does not read the topic " + Errors.quote(topic)));
        }
        String contentType = requireNonNullElse(payload.contentType(), "");

        Format format =
                input.format() == null && SENML.matcher(contentType).lookingAt() ? Format.SENML : input.format();
        try (Text text = Text.open(new ByteArrayInputStream(payload.bytes()), limits, input, contentType)) {
            InputReport report = new DecodePass(
                            new DecodeJob(input, limits, topic, payload.received(), BadRows.refused()), consumer)
                    .read(text, format);
            return report.rows() > 0 ? report : report.with(InputReport.NO_EVENTS);
        }
    }
}
