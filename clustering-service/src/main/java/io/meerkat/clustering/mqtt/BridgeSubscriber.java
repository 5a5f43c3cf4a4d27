package io.meerkat.clustering.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.clustering.learners.Instruction;
import io.meerkat.clustering.learners.LeaseHolder;
import io.meerkat.connectors.mqtt.MqttConnection;
import io.meerkat.connectors.mqtt.ReceivedMessage;
import io.meerkat.host.Host;
import io.meerkat.host.LogLimit;
import io.meerkat.messages.LogRecord.ModelCommand.Heard;
import io.meerkat.messages.LogRecord.ModelCommand.Verb;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.value.Json;
import io.meerkat.replication.following.MessageTooLargeException;
import io.meerkat.replication.following.Publisher;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries a subscription's messages into the log, in order, and acknowledges each only once it is there. */
final class BridgeSubscriber {
    private static final Logger LOG = LoggerFactory.getLogger(BridgeSubscriber.class);
    private static final long RETRY_MILLIS = 500;
    private static final int LONGEST_QUOTE = 300;
    private static final Instruction NOTHING = new Instruction(Verb.SET, List.of(), null);

    /** @param fault why the message is set aside; it goes to the log too, so that every replica can show it */
    private record ParsedMessage(
            ReceivedMessage message,
            Instruction instruction,
            @Nullable String fault) {}

    private final LeaseHolder holder;
    private final Host host;
    private final LogLimit logLimit;
    private @Nullable ParsedMessage current;
    private @Nullable CompletableFuture<Void> stored;
    private long retryAt;

    BridgeSubscriber(LeaseHolder holder, Host host) {
        this.holder = holder;
        this.host = host;
        this.logLimit = new LogLimit(host, Duration.ofMinutes(1));
    }

    void step(MqttConnection connection, ModelDefinition model) {
        if (current != null && stored != null) {
            if (!stored.isDone()) {
                return;
            }
            current = settle(current, stored, model);
            stored = null;
        }
        while (current == null) {
            ReceivedMessage message = connection.poll().orElse(null);
            if (message == null) {
                return;
            }
            current = parse(message, model);
        }
        if (host.elapsed() >= retryAt && holder.lease().mayAct()) {
            stored = holder.submit(model.name(), current.instruction(), describe(current));
        }
    }

    /** Returns the message that has still to be stored, if there is one. */
    private @Nullable ParsedMessage settle(ParsedMessage sent, CompletableFuture<Void> result, ModelDefinition model) {
        try {
            Publisher.confirm(result);
            sent.message().acknowledge().run();
            return null;
        } catch (MessageTooLargeException e) {
            return setAside(sent.message(), "it holds too many thresholds; send them in parts", model);
        } catch (RuntimeException e) {
            LOG.debug("An MQTT message may not have reached the log, and is sent again", e);
            retryAt = host.elapsed() + RETRY_MILLIS;
            return sent;
        }
    }

    private @Nullable ParsedMessage parse(ReceivedMessage message, ModelDefinition model) {
        if (message.fault() != null) {
            return setAside(message, message.fault(), model);
        }
        try {
            Instruction instruction = Payloads.read(model, message).orElse(null);
            if (instruction == null) {
                message.acknowledge().run();
                return null;
            }
            return new ParsedMessage(message, instruction, null);
        } catch (BadInputException e) {
            return setAside(message, e.problem().describe(), model);
        } catch (RuntimeException e) {
            if (logLimit.allows()) {
                LOG.error("Reading an MQTT message for model '{}' failed", model.name(), e);
            }
            return setAside(message, "it could not be read; see the service's log", model);
        }
    }

    private ParsedMessage setAside(ReceivedMessage message, String fault, ModelDefinition model) {
        if (logLimit.allows()) {
            LOG.warn(
                    "Model '{}' sets aside an MQTT message on {}: {}",
                    model.name(),
                    Json.write(quote(message.topic())),
                    Json.write(quote(fault)));
        }
        return new ParsedMessage(message, NOTHING, quote(fault));
    }

    private static Heard describe(ParsedMessage current) {
        ReceivedMessage message = current.message();
        String payload = new String(message.payload(), UTF_8);
        return new Heard(
                new Digest().add(message.topic()).add(payload).toId(),
                quote(message.topic()),
                quote(payload),
                message.retained(),
                current.fault());
    }

    private static String quote(String text) {
        return text.codePointCount(0, text.length()) <= LONGEST_QUOTE
                ? text
                : text.substring(0, text.offsetByCodePoints(0, LONGEST_QUOTE)) + "...";
    }
}
