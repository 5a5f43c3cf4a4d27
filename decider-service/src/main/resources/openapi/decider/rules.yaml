tag: rules
kind: rule
parameters:
  name: {description: The rule's name., example: freezer-warm}

routes:
  PUT /rules/{name}:
    description: |
      A rule is a condition (`when`), a silence (`silentFor`) or a `pattern`. The body may leave out `kind` and `name`. The answer says what
      became of the rule's state, and warns of types, fields and actions that look misspelt.

      The example raises its alarm at once. Add `for: 20m` to wait out an open door.
    requestBody:
      content:
        application/yaml:
          examples:
            condition:
              summary: A freezer is too warm
              value: |
                type: temperature
                when: celsius > 8
                clear: celsius < 6
                message: "{source} is at {celsius}"
                actions: [start-fan]
  POST /rules:
    description: |
      As `PUT`, but the name is in the body.

      The example is a pattern for later in the story. The answer warns that there is no model `ring-road` yet.
    requestBody:
      content:
        application/yaml:
          examples:
            pattern:
              summary: Three slow readings in a row
              value: |
                name: road-jam
                pattern:
                  - name: slow
                    type: traffic
                    where: speed < threshold("ring-road").speed
                    times: 3
                    repeatContiguity: strict
                within: 1h
                message: "{source} is down to {speed} km/h"
  DELETE /rules/{name}:
    description: Its runs halt and its alarms clear. Its composite events stay in the history. The story made two rules, so send both examples.
    parameters:
      name: {examples: {freezer-warm: {value: freezer-warm}, road-jam: {value: road-jam}}}
  POST /rules/{name}/rollback:
    operationId: rollBackRule
    summary: Go back to an earlier version of a rule
    description: The old document is registered again, as a new version if it differs from the present one.
    parameters:
      version: {description: 'By default, the one before the newest.', example: 1}
    responses:
      200: {description: 'The rule now in force, and what became of its state.', schema: {$ref: RegisteredRule}}
      404: There is no such rule, or that version is not kept.

schemas:
  RegisteredRule:
    additionalProperties: true
    properties:
      change?:
        description: What a write did to the rule's runs, timers and alarms. Only the answer to one has it.
        properties:
          state: {type: string, enum: [new, kept, reset], description: 'They are kept if the form, the types, `per` and the steps stay the same.'}
          detail: {type: string, description: The same in words.}
      warnings?: {$ref: Sentences, description: What looks mistaken. Only the answer to a write has it.}
    examples:
      - {kind: rule, name: freezer-warm, type: temperature, when: celsius > 8, actions: [start-fan], version: 1,
         change: {state: new, detail: the rule is new}, warnings: []}
