package io.meerkat.receiver.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.formats.definition.ServedDefinitions;
import io.meerkat.formats.input.InputDecoder;
import io.meerkat.formats.input.InputReport;
import io.meerkat.formats.input.Payload;
import io.meerkat.host.Host;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Node;
import io.meerkat.model.value.Values;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.web.Body;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Shows what an input makes of a sample. Nothing reaches the log, the rules or the list of rejected messages. */
@RestController
@RequestMapping("/api/v1/inputs")
class TrialController {
    private static final int SHOWN = 100;

    /**
     * What a sample gave.
     *
     * @param count of all its events
     * @param events the first hundred; one without a {@code time} would take that of its arrival
     */
    record Trial(long count, List<Map<String, @Nullable Object>> events, List<String> warnings) {}

    private final Inputs inputs;
    private final Host host;

    TrialController(Inputs inputs, Replica replica) {
        this.inputs = inputs;
        this.host = replica.host();
    }

    @PostMapping("/{name}/try")
    Trial tryRegisteredInput(
            @PathVariable String name, @RequestParam(required = false) @Nullable String topic, Body body) {
        return run(inputs.get(name), body.payload(topic, host.wall()), body);
    }

    @PostMapping("/try")
    Trial tryInput(Body body) {
        Node root = Node.root(body.document()).allowing("input", "sample", "topic");
        Map<String, @Nullable Object> document =
                new LinkedHashMap<>(root.get("input").object());
        document.putIfAbsent("kind", Kind.INPUT.spelling());
        document.putIfAbsent("name", "sample");
        if (!(BadInputException.under("input", () -> Definition.parse(ServedDefinitions.asWritten(document)))
                instanceof InputDefinition input)) {
            throw root.get("input").get("kind").error("expected input");
        }
        Node sample = root.get("sample");
        if (!sample.isPresent()) {
            throw sample.error("missing; expected the text of a message or file, or JSON");
        }
        // It has a byte-order mark because it is Unicode by now, whatever the input or an XML declaration says.
        byte[] bytes = ("\uFEFF" + Values.display(sample.value())).getBytes(UTF_8);
        return run(input, new Payload(bytes, null, root.get("topic").ifPresent(Node::text), host.wall()), body);
    }

    private static Trial run(InputDefinition input, Payload payload, Body body) {
        List<Map<String, @Nullable Object>> events = new ArrayList<>();
        Consumer<Reading> show = body.holding(reading -> events.add(reading.toDocument()));
        InputReport report = new InputDecoder(input, body.limits().forReaders()).decode(payload, reading -> {
            if (events.size() < SHOWN) {
                show.accept(reading);
            }
        });
        return new Trial(report.rows(), events, report.warnings());
    }
}
