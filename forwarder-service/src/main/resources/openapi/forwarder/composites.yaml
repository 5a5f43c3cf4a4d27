tag: composites
parameters:
  rule: {description: Only those of this rule., example: freezer-warm}
  key: {description: Only those of this key.}
  since: {description: 'Only those whose `time` is this or later, such as `2026-01-05T10:00:00Z`.'}

routes:
  GET /composites:
    operationId: listComposites
    summary: List composite events
    description: |
      They are ordered by when they were detected, and are kept for 30 days by default.

      The example shows both raises, and the clear of the freezer that was retired.
    responses:
      200:
        description: One page.
        schema: {$ref: CompositeEventPage}
        links:
          first: {operationId: getComposite, parameters: {id: '$response.body#/items/0/id'}, description: Get the first again.}
  GET /composites/{id}:
    operationId: getComposite
    summary: Get one composite event
    description: Executions and dead letters name theirs as `compositeId`.
    parameters:
      id: {description: 'An `id` from the answer to `GET /api/v1/composites`, so send that first.'}
    responses:
      200: {description: The composite event., schema: {$ref: CompositeEvent}}
      404: There is none with that id, or it is no longer kept.
  GET /composites/stream:
    operationId: followComposites
    summary: Follow composite events as they come
    description: |
      Server-sent events, each with its composite event's id. The stream starts after the id in `Last-Event-ID` or `after`, or else at
      `since`, or else now. If that id is no longer kept, an event named `gap` comes first, and then all that are.
    parameters:
      since: {example: '2026-01-01T00:00:00Z'}
      after: {description: 'Stands in for `Last-Event-ID`, which a browser cannot set on its first request.'}
      Last-Event-ID: {description: The id of the last event received.}
    responses:
      200:
        description: A stream that does not end. The schema is that of each event's `data`.
        content:
          text/event-stream:
            schema:
              anyOf:
                - $ref: CompositeEvent
                - description: A gap.
                  properties:
                    reason: {type: string, description: What may be missing.}
      429: Too many streams are open.
