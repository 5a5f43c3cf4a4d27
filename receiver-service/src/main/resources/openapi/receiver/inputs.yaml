tag: inputs
kind: input
parameters:
  name: {description: The input's name., example: road-sensors}
  topic: {description: 'The topic of a message that is passed on from a broker, for `{topic}` in templates.'}

routes:
  PUT /inputs/{name}:
    description: |
      An input says how CSV, JSON, XML, SenML or bare values become events. The body may leave out `kind` and `name`.

      The example reads simulated rows from a road's sensors, whose columns have Spanish names.
    requestBody:
      content:
        application/yaml:
          examples:
            csv:
              summary: Rows from a road's sensors
              value: |
                type: traffic
                source: "{id}"
                fields: {speed: vmed, intensity: intensidad}
                valid: {speed: {min: 0, max: 250}}
  POST /inputs:
    description: |
      As `PUT`, but the name is in the body.

      With `from`, an input gets its messages by itself, from MQTT, AMQP, Kafka or a URL. The example polls Meerkat's own liveness probe.
    requestBody:
      content:
        application/yaml:
          examples:
            poll:
              summary: A subscription
              value: |
                name: probe
                type: liveness
                from:
                  poll: {url: "http://127.0.0.1:8080/actuator/health/liveness", every: 1m}
  DELETE /inputs/{name}:
    description: Its subscription ends, and an MQTT session or a queue of Meerkat's own is deleted. The story made two inputs, so send both examples.
    parameters:
      name: {examples: {road-sensors: {value: road-sensors}, probe: {value: probe}}}
  POST /inputs/guess:
    operationId: guessInput
    summary: Guess the input for a file
    description: The guess goes by the names of its columns or fields. Look it over, and add a `type` and a `zone`. Nothing is stored.
    requestBody:
      description: The file, or its first rows.
      content:
        text/csv:
          schema: {type: string}
          examples:
            logger:
              summary: A freezer's logger
              value: |
                Timestamp,Sensor,Temperature (C)
                2026-01-05 10:00,freezer-1,9.1
            untimed:
              summary: Rows without times
              value: |
                celsius,humidity
                9.1,80
    responses:
      200: {description: What the file seems to need., schema: {$ref: Guess}}
      400: The file is empty, or has no header row.
  POST /inputs/try:
    operationId: tryInput
    summary: Try an input before you register it
    description: Nothing is stored, no rule runs, and nothing is subscribed to.
    requestBody:
      content:
        application/json:
          schema:
            properties:
              input: {$ref: Input, description: It may leave out `kind` and `name`.}
              sample: {description: 'The text of a message or file, or JSON as it stands.'}
              topic?: {type: string, description: 'The topic that it came on, for `{topic}` in templates.'}
          examples:
            mqtt:
              summary: A freezer's MQTT message
              value:
                input: {type: temperature, source: '{topic[1]}', fields: {celsius: DS18B20.Temperature}}
                topic: tele/freezer-1/SENSOR
                sample: {DS18B20: {Temperature: 9.1}}
    responses:
      200: &trial {description: The events that the sample gives., schema: {$ref: Trial}}
      400: The input is not valid, or the sample would be refused.
  POST /inputs/{name}/try:
    operationId: tryRegisteredInput
    summary: Try a registered input on a sample
    description: The body is read as a post of events would be, but nothing is stored and no rule runs.
    requestBody: &rows
      description: Whatever the input reads. The format is detected, so the content type does not matter.
      content:
        text/csv:
          schema: {type: string}
          examples:
            csv:
              summary: Two slow readings, with decimal commas
              value: |
                id;vmed;intensidad
                km-12;41,5;1200
                km-12;38;1350
    responses:
      200: *trial
      400: The sample would be refused, for this reason.
      404: &noInput There is no input of that name.
  POST /inputs/{name}/events:
    operationId: sendThroughInput
    summary: Send data through an input
    description: |
      CSV, JSON, JSON Lines, XML, SenML, a bare value, or lines of topic and payload. All records are accepted, or none.

      The example's speeds are under the road's threshold, so `road-jam` starts a run. Send it twice, and the rule fires.
    parameters:
      actions: {description: 'With `false`, the matches that these events complete run no action.'}
    requestBody: *rows
    responses:
      202: {description: 'They are on disk, and will be decided once.', schema: {$ref: Accepted}}
      400: A record is not valid, and none was accepted.
      404: *noInput
      429: Too much is waiting to be stored or decided.
      503: The spool is full, or cannot be written.
  GET /inputs/{name}/status:
    operationId: getSubscriptionStatus
    summary: See how an input's subscription is doing
    description: Any receiver answers, with what the one that holds the subscription last said.
    parameters:
      name: {example: probe}
    responses:
      200: {description: 'Whether it is connected, its last error and its counts.', schema: {$ref: SubscriptionStatus}}
      404: There is no such input, or it has no `from`.

schemas:
  RegisteredInput:
    examples: [{kind: input, name: road-sensors, type: traffic, source: '{id}', fields: {speed: vmed}, version: 1}]
  Guess:
    description: What a file seems to need.
    properties:
      input:
        description: Part of an input. Null if the file is event JSON, which needs none.
        anyOf:
          - properties:
              source: {type: string, description: 'The column that seems to name the device, or else a constant.'}
              time?: {type: string, description: The columns that seem to give the time.}
              interval?: {type: string, description: 'In place of `time`, if none do.'}
              fields?: {type: object, description: Plain names for columns that a rule could not name as they are., additionalProperties: {type: string}}
          - type: 'null'
      columns: {type: array, description: As the file names them., items: {type: string}}
    examples:
      - input: {source: '{Sensor}', time: '{Timestamp}', fields: {temperature: Temperature (C)}}
        columns: [Timestamp, Sensor, Temperature (C)]
  Trial:
    description: What a sample gave.
    properties:
      count: {type: integer, description: Of all its events.}
      events:
        type: array
        description: The first hundred.
        items:
          properties:
            id?: {type: string, description: If the data has one.}
            type: {type: string, description: From the input's `type`.}
            source: {type: string, description: From the input's `source`.}
            time?: {$ref: Time, description: 'Without it, the event would take that of its arrival.'}
            data: {$ref: Fields}
      warnings: {$ref: Sentences, description: 'What was assumed, passed over or set to missing.'}
    examples: [{count: 1, events: [{type: traffic, source: km-12, data: {speed: 41.5, intensity: 1200}}], warnings: []}]
  SubscriptionStatus:
    description: How a subscription is doing. The counts start when a receiver takes it up.
    properties:
      input: {type: string, description: The input's name.}
      state: {type: string, enum: [connected, connecting, down], description: 'While it is down, the silences of its sensors are put off for a while.'}
      receiver?: {type: string, description: The one that holds it.}
      problem?: {type: string, description: What is wrong now.}
      lastError?:
        description: What was last wrong.
        properties:
          time: {$ref: Time, description: Since when.}
          reason: {type: string, description: In words.}
      messages: {type: integer, description: 'Acknowledged, with the rejected and ignored ones.'}
      events: {type: integer, description: 'Stored, with any that were then found to be redeliveries.'}
      rejected: {type: integer, description: Messages that could not be read.}
      ignored: {type: integer, description: "Retained and empty MQTT messages, and Kafka's tombstones."}
      lastMessage?: {$ref: Time, description: When the last came.}
      lastRejected?: {$ref: RejectedMessage}
      warnings: {$ref: Sentences, description: What was last assumed in reading a message.}
    examples:
      - {input: probe, state: connected, receiver: barn-1, messages: 1, events: 1, rejected: 0, ignored: 0,
         lastMessage: '2026-01-05T10:00:00Z', warnings: []}
