tag: explanations
parameters:
  name: {description: The rule's name., example: road-jam}

routes:
  GET /rules/{name}/explain:
    operationId: explainRule
    summary: Say why a rule has or has not fired
    description: Read `summary` first. The rest gives the facts behind it. Try the example on `road-jam` too, without a key.
    parameters:
      name: {example: freezer-warm}
      key: {description: 'By default, the key that was heard last.', example: freezer-1}
    responses:
      200: {description: The explanation., schema: {$ref: Explanation}}
      404: &noRule There is no rule of that name.
      503: &behind The decider has not reached it in the log yet.
  GET /rules/{name}/status:
    operationId: getRuleStatus
    summary: Count what a rule holds and has done
    description: The counts last as long as the rule, through changes.
    responses:
      200: {description: The counts., schema: {$ref: RuleStatus}}
      404: *noRule
      503: *behind
  GET /rules/{name}/runs:
    operationId: listRuns
    summary: List a pattern's open runs
    description: |
      A run is a match in progress. Conditions and silences have none.

      In the example, the road has had two slow readings, and waits for a third.
    parameters:
      key: {description: Only those of this key.}
    responses:
      200: {description: One page., schema: {$ref: RunPage}}
      404: *noRule
      503: *behind
  GET /rules/{name}/automaton:
    operationId: getAutomaton
    summary: Show a rule's automaton
    description: A pattern's states count their open runs. Those of a condition or a silence are the stages of an alarm, and count keys.
    parameters:
      key: {description: Count only this key.}
    responses:
      200: {description: 'The states, and the ways between them.', schema: {$ref: Automaton}}
      404: *noRule
      503: *behind
  GET /rules/{name}/signals:
    operationId: followSignals
    summary: Follow a rule's runs as they change
    description: |
      Server-sent events, named after their `signal`. The rule is traced for as long as a client is connected.

      To see some, send the example of `POST /api/v1/inputs/{name}/events` again while this one listens.
    responses:
      200:
        description: A stream that does not end. The schema is that of each event's `data`.
        content: {text/event-stream: {schema: {$ref: Signal}}}
      404: *noRule
      429: Too many streams are open.
  GET /thresholds:
    operationId: listThresholdsInUse
    summary: List the thresholds that rules are using
    description: They are what has reached this decider. `GET /api/v1/models/{name}/thresholds` has the fits behind them.
    parameters:
      model: {description: The model's name., example: ring-road}
    responses:
      200: {description: 'One page, by key and context.', schema: {$ref: ThresholdsInUsePage}}
      404: There is no model of that name.
      503: *behind

schemas:
  Explanation:
    description: Why a rule has or has not fired for one key.
    properties:
      rule: {type: string, description: The rule's name., examples: [freezer-warm]}
      version: {type: integer, description: The rule's., examples: [1]}
      key: {type: [string, 'null'], description: 'Null if none was asked for, and none has been heard.', examples: [freezer-1]}
      summary: {type: string, description: The answer in words., examples: ['celsius > 8 is true (9.1) since 10:00; raises at 10:20 (times in UTC)']}
      comparisons: {type: array, description: 'Each comparison, as judged on the last event.', items: {$ref: Comparison}}
      openRuns: {type: integer, description: How many runs the key has.}
      runs: {type: array, description: The oldest ten., items: {$ref: Run}, examples: [[]]}
      alarm?: {$ref: Alarm}
      clock: {$ref: TimeOrNull, description: "The time of the key's newest event, plus the real time since it arrived."}
      nextDeadline: {$ref: TimeOrNull, description: When something will happen even if no event comes.}
      lastEvent: {description: The newest that reached the rule for this key., anyOf: &eventOrNull [{$ref: Event}, {type: 'null'}]}
      lastLateEvent: {description: 'The last that came too late to be matched, of any key.', anyOf: *eventOrNull, examples: [null]}
      counts: {$ref: RuleCounts}
      warnings: {$ref: Sentences}
  Comparison:
    description: One test in an expression.
    properties:
      part: {type: string, description: '`when`, `clear`, `filter` or the name of a step.', examples: [when]}
      expression: {type: string, description: As it was written., examples: [celsius > 8]}
      result: {type: string, enum: ['true', 'false', unknown], description: It is unknown if a value is missing.}
      values: {$ref: Fields, description: The values that it was about. A missing one is null.}
  RuleCounts:
    description: What a rule has done and passed over.
    properties: &counts
      fired: {type: integer, description: Composite events given.}
      late: {type: integer, description: Events that came after a newer one of their source.}
      wrongClock: {type: integer, description: Events whose device time was replaced by that of their arrival.}
      withoutKey: {type: integer, description: Events that lacked a field of `per`.}
      suppressed: {type: integer, description: Matches dropped by a cooldown or a mute.}
      shedRuns: {type: integer, description: Runs lost to a limit.}
      shedMatches: {type: integer, description: Matches lost to a limit.}
      shedKeys: {type: integer, description: Keys shed or turned away at `maxKeys`.}
      shedValues: {type: integer, description: Values that left a full window early.}
      shedForBudget: {type: integer, description: State lost to the site's budget.}
      refusedAlarms: {type: integer, description: Raises put off because the budget had no room for another alarm.}
      postponed: {type: integer, description: Reminders and raises put off by a flood.}
      throttled: {type: integer, description: How often release 0.1.0 left the rule out under load. No rule is left out any more.}
      unknown:
        type: object
        description: By field, the events in which it was missing or unusable.
        additionalProperties: {type: integer}
        examples: [{}]
  RuleStatus:
    description: One rule at a glance.
    properties:
      keys: {type: integer, description: How many it knows.}
      openRuns: {type: integer, description: Over all its keys.}
      activeAlarms: {type: integer, description: Over all its keys.}
      suspended: {type: [string, 'null'], description: 'Why it is stopped until it is changed, if it is.', examples: [null]}
      <<: *counts
  Run:
    description: A match in progress.
    properties:
      key: {$ref: Key}
      startedAt: {$ref: Time, description: The time of its first event.}
      expiresAt: {$ref: TimeOrNull, description: When `within` ends it.}
      waitingFor: {type: array, description: The steps that can take its next event., items: {type: string}}
      unless: {type: array, description: The not-steps that would halt it., items: {type: string}}
      steps: {$ref: EventsByStep}
    examples:
      - {key: km-12, startedAt: '2026-01-05T10:00:00Z', expiresAt: '2026-01-05T11:00:00Z', waitingFor: [slow], unless: [],
         steps: {slow: [{id: e3, type: traffic, source: km-12, time: '2026-01-05T10:00:00Z', received: '2026-01-05T10:00:00Z', data: {speed: 41.5}}]}}
  Automaton:
    description: A rule's states, for drawing.
    properties:
      form: {type: string, enum: [pattern, condition, silence], description: The rule's.}
      states:
        type: array
        description: From the first to the last.
        items:
          properties:
            name: {type: string, description: That of a step or a stage.}
            kind: {type: string, enum: [start, waiting, match, alarm], description: What it stands for.}
            count: {type: integer, description: The runs or keys that are in it.}
      edges:
        type: array
        description: The ways between states.
        items:
          properties:
            from: {type: integer, description: An index into `states`.}
            to: {type: integer, description: An index into `states`.}
            label: {type: string, description: "What takes it, in the rule's own words."}
    examples:
      - form: condition
        states: [{name: normal, kind: start, count: 4}, {name: alarm, kind: alarm, count: 1}]
        edges: [{from: 0, to: 1, label: temperature where celsius > 8}, {from: 1, to: 0, label: celsius < 6}]
  Signal:
    description: A change to a run, or a composite event.
    properties:
      signal:
        type: string
        enum: [CLONE, TRANSITION, HALT, FINAL]
        description: A run starts or branches, advances, or is dropped; or the rule fires.
      rule: {type: string, description: The rule's name.}
      key: {$ref: Key}
      time: {$ref: Time, description: On the key's clock.}
      step?: {type: string, description: The step that bound the run's last event.}
      events?: {type: array, description: "The ids of the run's events, oldest first.", items: {type: string}}
      reason?: {type: string, description: Why it halted.}
      composite?: {$ref: CompositeEvent, description: What a `FINAL` gave.}
    examples: [{signal: TRANSITION, rule: road-jam, key: km-12, time: '2026-01-05T10:05:00Z', step: slow, events: [e3, e4]}]
  ThresholdsInUse:
    description: What `threshold()` gives for one key and context.
    properties:
      model: {type: string, description: The model's name., examples: [ring-road]}
      key: {$ref: Key, examples: [km-12]}
      context: {$ref: ContextName}
      thresholds: {$ref: ByFeature}
