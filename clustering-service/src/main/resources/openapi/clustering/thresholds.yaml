tag: thresholds
parameters:
  name: {description: The model's name., example: ring-road}
  key: {description: Only those of this key.}
  context: {description: Only those of this context.}

routes:
  GET /models/{name}/thresholds:
    operationId: listThresholds
    summary: List the latest fit of each key and context
    description: '`thresholds` is what the fit proposes. `inForce` is what rules use, and `origin` says where that comes from.'
    responses: &listed
      200: {description: "One page, by key and then in the model's order of contexts.", schema: {$ref: CurrentFitPage}}
      400: The model has no such context, or another parameter is not valid.
      404: &noModel There is no model of that name.
      503: &behind The service is still catching up with the log.
  POST /models/{name}/thresholds:
    operationId: putInThresholds
    summary: Put in thresholds that were computed elsewhere
    description: |
      They replace learned ones until an empty `thresholds` takes them out, and give way to a pin. Values beyond the `min` or `max` of the
      model's `bounds` are refused. A list is taken whole or not at all.
    requestBody:
      content:
        application/json:
          schema: {anyOf: [{$ref: OutsideThresholds}, {type: array, items: {$ref: OutsideThresholds}}]}
          examples:
            outside: {summary: From another program, value: {key: km-12, thresholds: {speed: 50}}}
    responses: &obeyed
      200: {description: "The change is in force. These are the key's contexts as they now stand.", schema: {$ref: CurrentFitPage}}
      400: The body does not suit the model.
      404: *noModel
      409: The model changed meanwhile.
      503: The broker is away, or the change is stored but not yet in force.
  POST /models/{name}/pin:
    operationId: pinThresholds
    summary: Hold a key's thresholds until it is unpinned
    description: Learning goes on behind a pin. The model's `bounds` do not apply to it.
    requestBody:
      content:
        application/json:
          schema:
            properties:
              <<: &target
                key?: {type: [string, number, array], items: {}, description: 'As fits show it, or a list of its values. Only a model with `per: []` needs none.'}
                context?: {type: string, description: "By default, all of the key's."}
                note?: {type: string, maxLength: 200, description: 'Why, for the history. The items of a list have none.'}
              thresholds?: {$ref: ByFeature, description: 'One for every feature. By default, those in force.'}
          examples:
            works: {summary: Road works, value: {key: km-12, thresholds: {speed: 25}, note: road works}}
    responses:
      <<: *obeyed
      409: No thresholds were given, and none are in force.
  GET /models/{name}/thresholds/history:
    operationId: listThresholdVersions
    summary: List the thresholds that have been in force
    description: Each change of a key and context is a version. By now the example has a learned one, one from outside and a pin.
    responses:
      <<: *listed
      200: {description: 'One page, by key and context, newest first.', schema: {$ref: ThresholdVersionPage}}
  POST /models/{name}/rollback:
    operationId: rollBackThresholds
    summary: Return to earlier thresholds, and pin them
    description: If the key has several contexts, name one.
    requestBody:
      content:
        application/json:
          schema:
            properties:
              <<: *target
              version?: {type: integer, minimum: 1, description: 'By default, one step further back each time.'}
          examples:
            first: {summary: Back to the first, value: {key: km-12, version: 1}}
    responses:
      <<: *obeyed
      409: There is no such version, or there are several contexts and none was named.
  POST /models/{name}/unpin:
    operationId: unpinThresholds
    summary: End a pin or a roll back
    description: Thresholds from outside, or else the latest accepted fit's, are then in force.
    requestBody:
      content:
        application/json:
          schema: {properties: *target}
          examples:
            over: {summary: The works are over, value: {key: km-12}}
    responses:
      <<: *obeyed
      409: The key has never had thresholds.
  GET /models/{name}/thresholds/rejected:
    operationId: listRejectedThresholds
    summary: List the MQTT messages that were set aside
    description: A model with `mqtt.subscribe` takes thresholds from a broker. The example's has none, so its list is empty.
    responses:
      200: {description: 'The last 100, newest first.', schema: {$ref: RejectedThresholdsPage}}
      404: *noModel
      503: *behind

schemas:
  OutsideThresholds:
    description: Thresholds for one key.
    properties:
      <<: *target
      thresholds: {$ref: ByFeature, description: 'One for every feature, or none to take earlier ones out.'}
  ThresholdVersion:
    description: One change of the thresholds in force.
    properties:
      model: {type: string, description: The model's name.}
      key: {$ref: Key}
      context: {$ref: ContextName}
      version: {type: integer, description: Counts up from 1 for each key and context.}
      time: {$ref: Time, description: When it came into force.}
      origin: {$ref: Origin}
      thresholds: {$ref: ByFeature, description: Empty if they were withdrawn.}
      reason: {type: string, description: 'What caused it, with any note.'}
    examples:
      - {model: ring-road, key: km-12, context: all, version: 3, time: '2026-01-05T10:00:00Z', origin: pinned, thresholds: {speed: 25},
         reason: 'pinned: road works'}
  RejectedThresholds:
    description: A message that did not suit the model, or would have undone a newer decision.
    properties:
      time: {$ref: Time, description: When it came.}
      topic: {type: string, description: Where it came., examples: [thresholds/ring-road/km-12/set]}
      reason: {type: string, description: Why it was set aside., examples: ["thresholds.speed: is over the model's max of 80"]}
      payload: {type: string, description: How it starts., examples: ['{"thresholds": {"speed": 500}}']}
