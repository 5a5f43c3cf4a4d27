tag: executions

routes:
  GET /executions:
    operationId: listExecutions
    summary: List the runs of actions
    description: |
      Each has its attempts and its outcome. An execution must meet every filter that is given. Finished ones are kept for a week by default.

      The example shows the fan's calls, for each freezer.
    parameters:
      rule: {description: Only those that this rule caused., example: freezer-warm}
      key: {description: Only those of this key.}
      action: {description: Only those of this action.}
      status: {description: Only those with this status., schema: {enum: &statuses [succeeded, failed, expired, unknown, cancelled, pending, running, retrying]}}
      composite: {description: Only those for the composite event with this id.}
    responses:
      200: {description: One page., schema: {$ref: ExecutionPage}}

schemas:
  Execution:
    description: One run of one action for one composite event.
    properties:
      id: {type: string, description: Also the `Idempotency-Key` of its first step.}
      action: {type: string, description: The action's name.}
      rule: {type: string, description: The rule that fired.}
      key: {$ref: Key}
      compositeId: {type: string, description: The composite event that it is for.}
      status: {type: string, enum: *statuses, description: The first five are final. After `unknown` the call may have worked.}
      reason?: {type: string, description: Why it has not succeeded.}
      fallbackOf?: {type: string, description: The action that it stands in for.}
      fallback?: {type: string, description: The action that runs in its place.}
      causedAt: {$ref: Time, description: What `expiresAfter` counts from.}
      waitingUntil?: {$ref: Time, description: The end of the `wait` that it is in.}
      nextAttemptAt?: {$ref: Time, description: While it is `retrying`.}
      finishedAt?: {$ref: Time, description: When its status became final.}
      attempts: {type: array, description: 'Its calls, in order. Of those beyond a step''s usual attempts, only the last three are kept.', items: {$ref: Attempt}}
    examples:
      - {id: 5c1f7e02b9d4a863, action: start-fan, rule: freezer-warm, key: freezer-1, compositeId: 9ab0c4e17d52f386, status: running,
         causedAt: '2026-01-05T10:00:00Z', waitingUntil: '2026-01-05T10:00:01.040Z',
         attempts: [{step: 'steps[0]', replica: barn-1, idempotencyKey: 5c1f7e02b9d4a863, time: '2026-01-05T10:00:00.025Z',
                     result: succeeded, httpStatus: 202, detail: the target answered 202, durationMillis: 15}]}
  Attempt:
    description: One call.
    properties:
      step: {type: string, description: 'Its place in the definition, such as `finally[0]`.'}
      replica: {type: string, description: The producer that made it.}
      idempotencyKey: {type: string, description: The same at every attempt of the step.}
      time: {$ref: Time, description: When it started.}
      result:
        type: string
        enum: [running, succeeded, unreachable, unanswered, unavailable, rejected, invalid, withdrawn, interrupted]
        description: With `unreachable`, `invalid` and `withdrawn`, nothing was sent. With `unanswered` and `interrupted`, it may have worked.
      httpStatus?: {type: integer, description: The target's answer.}
      detail?: {type: string, description: The result in words.}
      durationMillis?: {type: integer, description: How long it took.}
