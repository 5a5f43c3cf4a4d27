tag: alarms
parameters:
  name: {description: The rule's name., example: freezer-warm}

routes:
  GET /alarms:
    operationId: listAlarms
    summary: List the active alarms
    description: |
      Oldest first. An alarm is active from when a condition or a silence raises it until it clears. Meerkat's own alarms are among
      them, under rule names that start with `meerkat.`.

      The example shows one for each warm freezer.
    parameters:
      rule: {description: Only those of this rule., example: freezer-warm}
      key: {description: Only those of this key.}
    responses:
      200:
        description: One page.
        schema: {$ref: AlarmPage}
        links:
          acknowledge: {operationId: acknowledgeAlarm, parameters: {id: '$response.body#/items/0/id'}, description: Acknowledge the oldest.}
  POST /alarms/{id}/ack:
    operationId: acknowledgeAlarm
    summary: Acknowledge an alarm
    description: Its reminders stop. It stays active until it clears.
    parameters:
      id: {description: 'An `id` from the answer to `GET /api/v1/alarms`, so send that first.'}
    responses:
      200:
        description: The alarm. If it has cleared in the same moment, only its id.
        schema:
          anyOf:
            - $ref: Alarm
            - properties:
                id: {type: string, description: The alarm's.}
                acknowledged: {type: boolean, description: Always true.}
      404: No active alarm has that id. It may have cleared.
  POST /rules/{name}/mute:
    operationId: muteRule
    summary: Mute a rule, or one of its keys, for a while
    description: |
      Nothing is matched, raised or reminded meanwhile, though alarms still clear. A condition that is still true when the mute ends is
      raised then.
    parameters:
      for: {description: 'How long, such as `90s`, `20m`, `2h` or `3d`.', example: 2h}
      key: {description: 'Without it, the whole rule.', example: freezer-2}
    responses:
      200:
        description: The mute. It is empty if it is already over, or the site's budget has no room for it.
        schema: {anyOf: [{$ref: Mute}, {type: object, maxProperties: 0}]}
      404: &noRule There is no rule of that name.
  GET /mutes:
    operationId: listMutes
    summary: List the mutes in force
    description: By rule, and then by key.
    responses:
      200: {description: One page., schema: {$ref: MutePage}}
  DELETE /rules/{name}/mute:
    operationId: unmuteRule
    summary: End a mute
    description: Ending a whole rule's mute leaves those of its single keys.
    parameters:
      key: {description: "Without it, the whole rule's mute.", example: freezer-2}
    responses:
      204: That mute is no longer in force.
      404: *noRule
  POST /rules/{name}/retire:
    operationId: retireKey
    summary: Make a rule forget one key
    description: |
      Its runs halt, its alarm clears, and its silence is no longer watched. The key comes back with its next event.

      In the example, the second freezer is taken out of service.
    parameters:
      key: {description: The key to forget., example: freezer-2}
    responses:
      200: {description: The key is forgotten., schema: {$ref: Retired}}
      404: There is no such rule, or it has nothing for that key.

schemas:
  Alarm:
    description: Something that is wrong now.
    properties:
      id: {type: string, description: What to acknowledge it by., examples: &id [9ab0c4e17d52f386]}
      alarmId: {type: string, description: 'The same, under the name that it has in composite events.', examples: *id}
      rule: {type: string, description: The rule that raised it., examples: [freezer-warm]}
      key: {$ref: Key}
      severity: {type: string, description: The rule's., examples: [warning]}
      message: {type: string, description: "The rule's, filled in.", examples: [freezer-1 is at 9.1]}
      raisedAt: {$ref: Time, description: On the key's clock.}
      acknowledged: {type: boolean, description: Whether its reminders have been stopped., examples: [false]}
      muted: {type: boolean, description: Whether its rule or key is muted., examples: [false]}
  Mute:
    description: A time in which a rule stays quiet.
    properties:
      rule: {type: string, description: The rule's name., examples: [freezer-warm]}
      key: {type: [string, 'null'], description: Null for the whole rule., examples: [freezer-2]}
      until: {$ref: Time, description: When it ends.}
      warnings?: {$ref: Sentences, description: 'Only in the answer to a new mute. A key that the rule has not seen gets one, with the nearest key.'}
  Retired:
    description: What has been forgotten.
    properties:
      retired: {type: integer, description: How many keys., examples: [1]}
