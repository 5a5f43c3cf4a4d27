tag: actions
kind: action
parameters:
  name: {description: The action's name., example: start-fan}

routes:
  PUT /actions/{name}:
    description: |
      An action is one call by HTTP, MQTT or AMQP, or several steps. The body may leave out `kind` and `name`.

      In the example Meerkat itself stands in for the fan's relay, so the call comes back as an event of type `fan`.
    requestBody:
      content:
        application/yaml:
          examples:
            fan:
              summary: Switch a fan on
              value: |
                http:
                  url: http://127.0.0.1:8080/api/v1/events
                  body: {type: fan, source: "{source}", state: "on"}
  POST /actions:
    description: |
      As `PUT`, but the name is in the body.

      The example gives `start-fan` a second version, which also switches the fan off. `finally` is tried until it succeeds, even after a crash.
    requestBody:
      content:
        application/yaml:
          examples:
            steps:
              summary: Switch on, wait, switch off
              value: |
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
  DELETE /actions/{name}:
    description: An execution with several steps that has started still runs to its end. Later ones of this name fail.

schemas:
  RegisteredAction:
    examples: [{kind: action, name: start-fan, http: {url: 'http://127.0.0.1:8080/api/v1/events'}, version: 1}]
