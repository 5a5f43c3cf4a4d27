# What the five services' OpenAPI documents have in common. RouteNotes explains these files.
description: |
  Meerkat watches sensor streams with rules, learns their thresholds, calls your pumps and pagers, and says why a rule did or did not fire.

  **The examples tell one story.** A freezer gets too warm, and then a road jams. On a fresh `./meerkat up`, open each request from the
  top down and press **Execute**. For the short version, take the first request of **actions**, **rules**, **events** and **alarms**. They
  are real requests: they replace any definitions of the same names, and the last section deletes those.

  Bodies are JSON or YAML, whatever their content type. Errors are RFC 9457 problems that name the place and the cause. Editors can check
  your definitions with this [JSON Schema](/v3/api-docs/definitions.schema.json).

# In the order of the story.
tags:
  actions: What to do when a rule fires. The story starts with a fan for a warm freezer.
  rules: What to watch for. One rule looks after the freezers, and one after a road.
  sinks: Where a complete, ordered copy of the composite events goes.
  events: Readings from sensors. Two freezers report that they are too warm.
  alarms: What is wrong now, and how to quieten it.
  composites: The history of what rules have found.
  executions: What actions did, call by call.
  deliveries: How far a sink has got, and what to do when its target refuses.
  models: Thresholds that are learned from readings. The story moves on to the road.
  thresholds: What a model has learned, and how to overrule it.
  inputs: Readings in other people's formats, posted or subscribed to.
  explanations: What a rule is doing, and why it has or has not fired.
  sources: The devices that have been heard.
  backtests: Definitions tried out, with no side effects.
  site: Replicas, the budget for state, and backups.
  deleting: Removing a definition of any kind, which ends the story.

token: |
  Needed once `meerkat.security.admin-token` is set. The admin token may do anything, the ingest token may only post events, and the read
  token may only read, and not take a backup.

parameters:
  limit: {description: The most items on a page.}
  cursor: {description: The `next` of the page before.}
  order: {description: Which come first., schema: {enum: [oldest, newest], default: oldest}}
  If-Match: {description: 'The `ETag` that you last saw. The request is refused if someone else has changed the definition since.'}

errors:
  400: A parameter or the body is not valid.
  401: The site has tokens, and the request has none that it knows.
  403: The token does not allow this. Or the site has no tokens, and the request is not from its own machine.
  413: The body, or something in it, is over a limit.
  default: Any other failure. After a 429 or a 503, wait for `Retry-After` and send the request again.

schemas:
  Problem:
    description: An error, as RFC 9457 has it.
    properties:
      type: {type: string, description: 'Always `about:blank`.'}
      title: {type: string, description: The name of the status.}
      status: {type: integer, description: The HTTP status.}
      detail: {type: string, description: 'The place and the cause, in words.'}
      instance?: {type: string, description: The request's path.}
      field?: {type: string, description: 'The parameter or property at fault, such as `pattern[0].where`.'}
      line?: {type: integer, description: Its line in the body.}
      column?: {type: integer, description: "Within the field's text, or else within the line."}
    examples:
      - {type: 'about:blank', title: Bad Request, status: 400, instance: /api/v1/rules/freezer-warm, field: cooldwon,
         detail: "cooldwon: unknown property; the nearest valid name is 'cooldown'"}
  Time: {type: string, format: date-time, description: In UTC., examples: ['2026-01-05T10:00:00Z']}
  TimeOrNull: {type: [string, 'null'], format: date-time, description: In UTC., examples: ['2026-01-05T10:00:00Z']}
  Key: {type: string, description: 'The values of the fields in `per`, joined with `/`. By default it is the source.', examples: [freezer-1]}
  Fields: {type: object, description: Fields by name. Their values may be any JSON., additionalProperties: true, examples: [{celsius: 9.1}]}
  Sentences: {type: array, description: What looks mistaken or was assumed., items: {type: string}, examples: [[]]}
  ByFeature: {type: object, description: A number for each feature., additionalProperties: {type: number}, examples: [{speed: 61.5}]}

  NewEvent:
    description: A reading. Any other property is one of its fields. With `data` or `specversion`, it is read as a CloudEvent.
    additionalProperties: true
    properties:
      type: {type: [string, number], description: 'What rules select it by. It may not start with `rule.` or `meerkat.`.'}
      source: {type: [string, number], description: The device that it is from.}
      time?:
        type: [string, number, 'null']
        description: ISO 8601, or seconds or milliseconds since 1970. By default, the time of its arrival. A backtest needs it.
      id?: {description: 'Beside `data`, it lets a retry count once. In the flat form it is a field like any other.'}
      data?: {description: 'The fields, as an object.'}
  NewEvents:
    description: One event, or a list. JSON Lines is read too.
    anyOf: [{$ref: NewEvent}, {type: array, items: {$ref: NewEvent}}]
  Event:
    description: A reading that has been accepted.
    properties:
      id: {type: string, description: 'Its own, or else one that Meerkat gave it.', examples: [e1]}
      type: {type: string, description: What rules select it by., examples: [temperature]}
      source: {type: string, description: The device that it is from., examples: [freezer-1]}
      time: {$ref: Time, description: "The device's, or else `received`."}
      received: {$ref: Time, description: When a receiver accepted it.}
      data: {$ref: Fields}
  EventsByStep:
    type: object
    description: A pattern's events by step. An alarm's newest event is under `reading`.
    additionalProperties: {type: array, items: {$ref: Event}}
    examples:
      - reading:
          - {id: e1, type: temperature, source: freezer-1, time: '2026-01-05T10:00:00Z', received: '2026-01-05T10:00:00Z', data: {celsius: 9.1}}
  CompositeEvent:
    description: What a rule has found.
    properties:
      id: {type: string, description: The same at every replica., examples: [9ab0c4e17d52f386]}
      type: {type: string, description: '`rule.NAME`, by which other rules can match it.', examples: [rule.freezer-warm]}
      rule: {type: string, description: The rule's name., examples: [freezer-warm]}
      ruleVersion: {type: integer, description: The version of the rule that gave it., examples: [1]}
      key: {$ref: Key}
      keyFields: {type: object, description: The key by field., additionalProperties: {type: string}, examples: [{source: freezer-1}]}
      source: {type: string, description: "The key's `source` if it has one, and otherwise the key.", examples: [freezer-1]}
      state: {type: string, enum: [raised, reminder, cleared, matched], description: '`matched` for a pattern, and the others for an alarm.'}
      alarmId?: {type: string, description: "Shared by an alarm's raise, reminders and clear.", examples: [9ab0c4e17d52f386]}
      reason?: {type: string, description: 'Why an alarm cleared, when the data did not clear it. A silence that is raised while its input is down names the input here.', examples: [the key was retired]}
      time: {$ref: Time, description: "When it happened, on the key's clock."}
      detectedAt: {$ref: Time, description: "When it was noticed, on the receiver's clock."}
      severity: {type: string, description: The rule's., examples: [warning]}
      message: {type: string, description: "The rule's, filled in.", examples: [freezer-1 is at 9.1]}
      data: {$ref: Fields, description: The values of the rule's `emit`.}
      thresholds:
        type: object
        description: By model, the learned values that its events were judged against.
        additionalProperties: {$ref: ByFeature}
        examples: [{}]
      steps: {$ref: EventsByStep}

  Fit:
    description: One attempt to learn the thresholds of a key and context.
    properties: &fitProperties
      model: {type: string, description: The model's name., examples: [ring-road]}
      key: {$ref: Key, examples: [km-12]}
      context: {$ref: ContextName}
      status: {$ref: FitStatus}
      samples: {type: integer, description: How many readings it was made from., examples: [8]}
      thresholds: {$ref: ByFeature, description: What this fit proposes. Empty for `too-few`.}
      centroids:
        type: array
        description: The two states, ordered by the last feature.
        items: {$ref: ByFeature}
        examples: [[{speed: 35}, {speed: 88}]]
      sizes: {type: array, description: How many samples are in each state., items: {type: integer}, examples: [[4, 4]]}
      inertia: {type: [number, 'null'], description: 'The sum of squared distances to the centroids, in standardized units.', examples: [0.17]}
      silhouette: {type: [number, 'null'], description: The usual mean silhouette. It decides nothing., examples: [0.88]}
      simplifiedSilhouette: {type: [number, 'null'], description: What `acceptAbove` and `refitBelow` are compared with., examples: [0.93]}
      inForce: {$ref: ByFeature, description: 'What rules use, which may be from an earlier fit. Empty if there is none.'}
      time: {$ref: Time, description: "When it was made, on the key's clock."}
      reason: {type: string, description: Why it was made., examples: [history was given]}
      verdict: {type: string, description: Why it has its status., examples: ['the simplified silhouette, 0.93, is at least 0.5']}
      warnings: {$ref: Sentences}
  CurrentFit:
    description: The latest fit of a key and context, with the thresholds in force.
    properties:
      <<: *fitProperties
      origin?: {$ref: Origin}
      version?: {type: integer, description: Of the thresholds in force., examples: [1]}
      fallback?: {$ref: ByFeature, description: "The model's, which rules use while `inForce` is empty."}
  Origin: {type: string, enum: [learned, outside, pinned], description: 'A pin comes first, then thresholds from outside, then learned ones.'}
  FitStatus: {type: string, enum: [accepted, weak, one-state, too-few], description: Only an accepted fit's thresholds come into force.}
  ContextName: {type: string, description: 'A period, and after a `/` any value of `contextBy`.', examples: [all]}
