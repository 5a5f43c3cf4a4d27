tag: models
kind: model
parameters:
  name: {description: The model's name., example: ring-road}

routes:
  PUT /models/{name}:
    description: |
      A model finds the two states of a signal by k-means, for each key and context, and puts a threshold between them. A rule reads it as
      `threshold("ring-road").speed`. The body may leave out `kind` and `name`.

      The example makes do with 8 samples, where the default is 50.
    requestBody:
      content:
        application/yaml:
          examples:
            road:
              summary: The speed at which a road is jammed
              value: |
                type: traffic
                features: [speed]
                minSamples: 8
  POST /models:
    description: |
      As `PUT`, but the name is in the body. A change of `type`, `per` or `features` drops all that was learned. Any other keeps the samples.

      The example adds guards to `ring-road`, since k-means splits even a road that never jams.
    requestBody:
      content:
        application/yaml:
          examples:
            guarded:
              summary: With guards and a fallback
              value: |
                name: ring-road
                type: traffic
                features: [speed]
                minSamples: 8
                separation: {speed: 0.2}
                bounds: {speed: {min: 10, max: 80}}
                fallback: {speed: 40}
  DELETE /models/{name}:
    description: Its samples, thresholds and pins go too.
  POST /models/{name}/history:
    operationId: uploadHistory
    summary: Learn from past readings
    description: |
      They fire no rule. They join the model's samples, and their keys are fitted. A reading that is already held counts once, so an upload
      can be repeated, or sent in parts.

      The example is a simulated morning in which traffic flows, jams and flows again.
    parameters:
      input: {description: 'The input to read the body through, if it is not event JSON.'}
    requestBody:
      description: Events, or with `input` whatever that reads.
      content:
        application/json:
          schema: {$ref: NewEvents}
          examples:
            morning:
              summary: A morning on the road
              value:
                - {type: traffic, source: km-12, time: '2026-01-05T06:00:00Z', speed: 92}
                - {type: traffic, source: km-12, time: '2026-01-05T06:30:00Z', speed: 87}
                - {type: traffic, source: km-12, time: '2026-01-05T07:00:00Z', speed: 41}
                - {type: traffic, source: km-12, time: '2026-01-05T07:30:00Z', speed: 32}
                - {type: traffic, source: km-12, time: '2026-01-05T08:00:00Z', speed: 29}
                - {type: traffic, source: km-12, time: '2026-01-05T08:30:00Z', speed: 38}
                - {type: traffic, source: km-12, time: '2026-01-05T09:00:00Z', speed: 84}
                - {type: traffic, source: km-12, time: '2026-01-05T09:30:00Z', speed: 89}
        text/csv: {schema: {type: string}}
    responses:
      200: {description: 'The keys are fitted, and their thresholds are in force.', schema: {$ref: Learned}}
      400: The body cannot be read or does not suit the model, and none of it is used.
      404: There is no such model or input.
      503: The broker is away. It is safe to repeat the upload.
  POST /models/{name}/retrain:
    operationId: retrainModel
    summary: Fit every key and context now
    description: The answer comes once the thresholds are in the log, so every later event meets them. Its `next` continues at `/thresholds`.
    responses:
      200: {description: The new fits., schema: {$ref: CurrentFitPage}}
      404: &noModel There is no model of that name.
      503: The broker is away.
  GET /models/{name}/samples:
    operationId: listSamples
    summary: List a key's samples, with their clusters
    description: For a scatter plot of what the model has learned from.
    parameters: &key
      key: {description: As fits show it., example: km-12}
    responses:
      200: {description: 'One page, with an item for each context.', schema: {$ref: SamplesPage}}
      404: *noModel
      503: &behind The service is still catching up with the log.
  GET /models/{name}/fits:
    operationId: listPastFits
    summary: List a key's silhouettes over time
    description: They show how clear its two states have been. The last 60 fits that had enough samples are kept, accepted or not.
    parameters: *key
    responses:
      200: {description: 'One page, with an item for each context.', schema: {$ref: PastFitsPage}}
      404: *noModel
      503: *behind

schemas:
  RegisteredModel:
    examples: [{kind: model, name: ring-road, type: traffic, features: [speed], minSamples: 8, version: 1}]
  Learned:
    description: What became of an upload.
    properties:
      accepted: {type: integer, description: How many readings the model can use., examples: [8]}
      skipped: {type: integer, description: 'How many are of another type, or lack the key, a feature or a time.'}
      warnings: {$ref: Sentences, description: 'Why they were skipped, and what an input assumed.'}
      items: {type: array, description: The first page of the fits that followed., items: {$ref: CurrentFit}}
      next: {type: [string, 'null'], description: A `cursor` for `/thresholds`., examples: [null]}
  Samples:
    description: Those of one key and context.
    properties:
      key: {$ref: Key}
      context: {$ref: ContextName}
      features: {type: array, description: The model's., items: {type: string}}
      samples: {type: integer, description: How many it holds.}
      points:
        type: array
        description: An even share of those, up to 1,000, oldest first.
        items:
          properties:
            values: {type: array, description: In the order of `features`., items: {type: number}}
            cluster: {type: [integer, 'null'], description: "The index of the nearer of the latest fit's `centroids`, if it has any."}
    examples: [{key: km-12, context: all, features: [speed], samples: 2, points: [{values: [92], cluster: 1}, {values: [41], cluster: 0}]}]
  PastFits:
    description: Those of one key and context.
    properties:
      key: {$ref: Key}
      context: {$ref: ContextName}
      fits:
        type: array
        description: Oldest first.
        items:
          properties:
            time: {$ref: Time, description: On the key's clock.}
            status: {$ref: FitStatus}
            silhouette: {type: number, description: The usual mean silhouette.}
            simplifiedSilhouette: {type: number, description: What `acceptAbove` is compared with.}
    examples: [{key: km-12, context: all, fits: [{time: '2026-01-05T09:30:00Z', status: accepted, silhouette: 0.88, simplifiedSilhouette: 0.93}]}]
