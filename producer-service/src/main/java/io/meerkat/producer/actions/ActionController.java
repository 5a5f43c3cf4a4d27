package io.meerkat.producer.actions;

import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.service.definitions.DefinitionController;
import io.meerkat.service.definitions.DefinitionExamples;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * An action is one call by HTTP, MQTT or AMQP, or several steps. Its {@code finally} is tried until it succeeds,
 * even after a crash.
 */
@DefinitionExamples(
        put =
                @ExampleObject(
                        name = "fan",
                        summary = "Switch a fan on",
                        description =
                                "Meerkat itself stands in for the fan's relay, so the call comes back as an event of"
                                        + " type `fan`.",
                        value = """
            http:
              url: http://127.0.0.1:8080/api/v1/events
              body: {type: fan, source: "{source}", state: "on"}
            """),
        post =
                @ExampleObject(
                        name = "steps",
                        summary = "Switch on, wait, switch off",
                        description = "It gives `start-fan` a second version, which also switches the fan off.",
                        value = """
            name: start-fan
            steps:
              - http:
                  url: http://127.0.0.1:8080/api/v1/events
                  body: {type: fan, source: "{source}", state: "on"}
              - wait: 1s
            finally:
              - http:
                  url: http://127.0.0.1:8080/api/v1/events
                  body: {type: fan, source: "{source}", state: "off"}
            """),
        deletion = "An execution with several steps that has started still runs to its end. Later ones of"
                + " this name fail.")
@RestController
@RequestMapping("/api/v1/actions")
class ActionController extends DefinitionController {
    ActionController(Definitions definitions) {
        super(definitions, Kind.ACTION);
    }
}
