tag: deliveries
parameters:
  name: {description: The sink's name., example: archive}
  composite: {description: 'The id of the one composite event. Without it, all.'}

routes:
  GET /sinks/{name}/status:
    operationId: getSinkStatus
    summary: Get a sink's lag and last error
    description: |
      It trails the deliveries by up to half a second.

      The example's sink is `blocked` at the first alarm, since its URL answers 404.
    responses:
      200:
        description: How far it has got.
        schema: {$ref: SinkStatus}
        links:
          skip:
            operationId: skipComposite
            parameters: {composite: '$response.body#/lastError/compositeId'}
            description: Give up on the composite event that is failing.
      404: &noSink There is no sink of that name.
  POST /sinks/{name}/skip:
    operationId: skipComposite
    summary: Give up on the composite event that a sink is failing to deliver
    description: It becomes a dead letter, and the sink carries on with the next.
    parameters:
      composite: {description: '`lastError.compositeId` from the answer to `GET /api/v1/sinks/{name}/status`, so send that first.'}
    responses:
      200: {description: The sink's status afterwards., schema: {$ref: SinkStatus}}
      404: *noSink
      409: The sink is not failing at that composite event.
  GET /sinks/{name}/dead-letters:
    operationId: listDeadLetters
    summary: List the composite events that a sink has set aside
    description: Oldest first. They outlast the history's retention.
    responses:
      200: {description: One page., schema: {$ref: DeadLetterPage}}
      404: *noSink
  POST /sinks/{name}/dead-letters/resend:
    operationId: resendDeadLetters
    summary: Send a sink's dead letters again
    description: Each gets one attempt, ahead of the backlog and by the sink's present definition. One that fails stays listed.
    responses:
      202: {description: How many are to be sent., schema: {$ref: DeadLetterCount}}
      404: &noLetter There is no sink of that name, or it has no such dead letter.
  DELETE /sinks/{name}/dead-letters:
    operationId: discardDeadLetters
    summary: Discard a sink's dead letters
    description: The sink never gets them.
    responses:
      200: {description: How many were discarded., schema: {$ref: DeadLetterCount}}
      404: *noLetter

schemas:
  SinkStatus:
    description: How far a sink has got.
    properties:
      name: {type: string, description: The sink's name., examples: [archive]}
      state:
        type: string
        enum: [blocked, retrying, delivering, idle]
        description: '`retrying` while the target is down or busy, and `blocked` if it refuses for a reason that waiting is unlikely to mend.'
      lag: {type: integer, description: How many composite events it has yet to get., examples: [3]}
      delivered: {type: integer, description: How many it has got.}
      skipped: {type: integer, description: How many have ever become dead letters.}
      deadLetters: {type: integer, description: How many it has now.}
      failures: {type: integer, description: Failed attempts since its last success., examples: [2]}
      nextAttemptAt?: {$ref: Time, description: While it is failing.}
      lastError?: {$ref: SinkError}
  SinkError:
    description: The newest failure.
    properties:
      time: {$ref: Time, description: When it failed.}
      compositeId: {type: string, description: What was being delivered., examples: [9ab0c4e17d52f386]}
      result: {type: string, enum: [rejected, invalid, unreachable, unanswered, unavailable], description: The first two block the sink.}
      httpStatus?: {type: integer, description: The target's answer., examples: [404]}
      detail: {type: string, description: The result in words., examples: [the target answered 404]}
  DeadLetter:
    description: A composite event that a sink has moved past without delivering it.
    properties:
      compositeId: {type: string, description: What to resend or discard it by., examples: [9ab0c4e17d52f386]}
      state: {type: string, enum: [dead, resending], description: '`resending` while it waits for one more attempt.'}
      attempts: {type: integer, description: How many have failed., examples: [2]}
      lastError: {$ref: SinkError}
      composite?: {$ref: CompositeEvent}
  DeadLetterCount:
    description: The dead letters that a request concerned.
    properties:
      count: {type: integer, description: How many., examples: [1]}
