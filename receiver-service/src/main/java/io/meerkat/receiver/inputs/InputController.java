package io.meerkat.receiver.inputs;

import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.service.definitions.DefinitionController;
import io.meerkat.service.definitions.DefinitionExamples;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * An input says how CSV, JSON, XML, SenML or bare values become events. With {@code from}, it gets its messages by
 * itself, from MQTT, AMQP, Kafka or a URL.
 */
@DefinitionExamples(
        put =
                @ExampleObject(
                        name = "csv",
                        summary = "Rows from a road's sensors",
                        description = "It reads simulated rows, whose columns have Spanish names.",
                        value = """
            type: traffic
            source: "{id}"
            fields: {speed: vmed, intensity: intensidad}
            valid: {speed: {min: 0, max: 250}}
            """),
        post =
                @ExampleObject(
                        name = "poll",
                        summary = "A subscription",
                        description = "It polls Meerkat's own liveness probe.",
                        value = """
            name: probe
            type: liveness
            from:
              poll: {url: "http://127.0.0.1:8080/actuator/health/liveness", every: 1m}
            """),
        deletion = "Its subscription ends, and an MQTT session or a queue of Meerkat's own is deleted."
                + " The story made two inputs, so send both examples.",
        names = {"road-sensors", "probe"})
@RestController
@RequestMapping("/api/v1/inputs")
class InputController extends DefinitionController {
    InputController(Definitions definitions) {
        super(definitions, Kind.INPUT);
    }
}
