package io.meerkat.clustering.learners;

import io.meerkat.learning.ThresholdBook;
import io.meerkat.learning.ThresholdVersion;
import io.meerkat.messages.LogRecord.ModelCommand;
import io.meerkat.model.BadInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What became of the latest commands, so that a repeat counts once and the replica that took a request can answer it. */
final class CommandResults {
    private static final int REMEMBERED = 2_000;
    private static final int MOST_REJECTED = 100;

    /** For each command's id, oldest first, this holds why it was refused, or empty text if it was obeyed. */
    private final Map<String, String> refusals;

    /** Oldest first. */
    private final List<RejectedMessage> rejected;

    CommandResults(Map<String, String> saved, List<RejectedMessage> rejected) {
        refusals = new LinkedHashMap<>(saved);
        this.rejected = new ArrayList<>(rejected);
    }

    /** Applies a command and returns the threshold versions that it makes. A repeated or refused command makes none. */
    List<ThresholdVersion> obey(ModelCommand command, ThresholdBook book) {
        if (command.heard() != null) {
            return hear(command, command.heard(), book);
        }
        if (refusals.containsKey(command.id())) {
            return List.of();
        }
        if (refusals.size() >= REMEMBERED) {
            refusals.remove(refusals.keySet().iterator().next());
        }
        try {
            List<ThresholdVersion> versions = book.apply(command);
            refusals.put(command.id(), "");
            return versions;
        } catch (BadInputException e) {
            refusals.put(command.id(), e.problem().describe());
            return List.of();
        }
    }

    Optional<String> refusal(String id) {
        return Optional.of(refusals.getOrDefault(id, "the model was replaced meanwhile; see what is in force"))
                .filter(refusal -> !refusal.isEmpty());
    }

    Map<String, String> save() {
        return new LinkedHashMap<>(refusals);
    }

    List<RejectedMessage> rejected() {
        return List.copyOf(rejected);
    }

    /**
     * Applies a command that came by MQTT. Nobody waits for its answer, and the book recognises a repeat by its
     * content.
     */
    private List<ThresholdVersion> hear(ModelCommand command, ModelCommand.Heard heard, ThresholdBook book) {
        List<String> reasons = new ArrayList<>();
        List<ThresholdVersion> versions = List.of();
        if (heard.fault() != null) {
            reasons.add(heard.fault());
        } else {
            try {
                versions = book.apply(command, reasons::add);
            } catch (BadInputException e) {
                reasons.add(e.problem().describe());
            }
        }
        if (!reasons.isEmpty() && rejected.stream().noneMatch(old -> old.id().equals(heard.digest()))) {
            String others = reasons.size() == 1 ? "" : " (and " + (reasons.size() - 1) + " more)";
            long number =
                    rejected.isEmpty() ? 1 : rejected.get(rejected.size() - 1).number() + 1;
            rejected.add(new RejectedMessage(
                    number, heard.digest(), command.time(), heard.topic(), reasons.get(0) + others, heard.excerpt()));
            if (rejected.size() > MOST_REJECTED) {
                rejected.remove(0);
            }
        }
        return versions;
    }
}
