tag: events

routes:
  POST /events:
    operationId: sendEvents
    summary: Send events
    description: |
      One event, a list or JSON Lines, each flat or a CloudEvent; or a CloudEvent in binary mode, with `ce-` headers. All are accepted, or
      none. If you get no answer, send again: an event with `data` and the same `id` counts once.

      The first example makes `freezer-warm` raise two alarms and start two fans.
    parameters:
      actions: {description: 'With `false`, the matches that these events complete run no action.'}
    requestBody:
      content:
        application/json:
          schema: {$ref: NewEvents}
          examples:
            list:
              summary: Two freezers are too warm
              value:
                - {type: temperature, source: freezer-1, celsius: 9.1}
                - {type: temperature, source: freezer-2, celsius: 8.4}
            one:
              summary: One event
              value: {type: temperature, source: freezer-1, celsius: 9.3}
            cloud-event:
              summary: A CloudEvent, which counts once however often it is sent
              value: {specversion: '1.0', id: reading-17, type: temperature, source: freezer-1, data: {celsius: 9.6}}
    responses:
      202: {description: 'They are on disk, and will be decided once.', schema: {$ref: Accepted}}
      400: An event is not valid, and none was accepted.
      415: The body is a form, or in an encoding that is not supported.
      429: Too much is waiting to be stored or decided.
      503: The spool is full, or cannot be written.
  GET /events/rejected:
    operationId: listRejectedMessages
    summary: List the messages that could not be read
    description: |
      A device seldom shows its owner an error, so each receiver keeps its last 200, until it stops. The newest comes first.

      To see one, take `source` out of an event above and send it.
    parameters:
      input: {description: Only those of this input.}
    responses:
      200: {description: One page., schema: {$ref: RejectedMessagePage}}

schemas:
  Accepted:
    description: What has been stored.
    properties:
      accepted: {type: integer, description: How many events.}
      warnings?: {$ref: Sentences, description: 'What an input assumed, passed over or set to missing.'}
    examples: [{accepted: 2}]
  RejectedMessage:
    description: A post or message that gave no events.
    properties:
      number: {type: integer, description: Counts up from 1 since this receiver started.}
      time: {$ref: Time, description: When it came.}
      input?: {type: string, description: The input that it came through.}
      origin: {type: string, description: "Its topic, queue or URL, or an HTTP client's address."}
      reason: {type: string, description: The place and the cause.}
      bytes: {type: integer, description: 'Its size, or 0 if it was refused unread.'}
      excerpt: {type: string, description: 'Its first 500 characters, without what looks like a secret.'}
    examples:
      - {number: 1, time: '2026-01-05T10:00:00Z', origin: HTTP from 127.0.0.1, reason: 'line 1, source: missing; every event needs a source',
         bytes: 23, excerpt: '{"type": "temperature"}'}
