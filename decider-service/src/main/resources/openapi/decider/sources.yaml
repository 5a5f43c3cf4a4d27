tag: sources

parameters:
  type: {description: Only those of this type.}

routes:
  GET /sources:
    operationId: listSources
    summary: List the last event of each source and type
    description: |
      They show which types and fields there are to write rules for. A decider knows those that it has read since it started, and past a few
      thousand it leaves out the quietest.
    parameters:
      search: {description: 'Only those whose source or type holds this text, in any letter case.'}
    responses:
      200: {description: 'One page, by source and then by type.', schema: {$ref: EventPage}}
  GET /sources/readings:
    operationId: listReadings
    summary: List a source's latest numbers, field by field
    description: Each field has up to 256 points, and fewer on a large site.
    parameters:
      source: {description: The device., example: km-12}
    responses:
      200: {description: 'One page, by type and then by field.', schema: {$ref: SeriesPage}}
  POST /sources/retire:
    operationId: retireSource
    summary: Retire a device from every rule
    description: |
      Each rule whose `per` includes `source` forgets the device's keys: runs halt, alarms clear, and its silence is no longer watched. Its
      newest time is forgotten too, so its next event is never late.
    parameters:
      source: {description: The device., example: freezer-1}
    responses:
      200: {description: 'It is forgotten, or was not known.', schema: {$ref: Retired}}

schemas:
  Series:
    description: One numeric field of one source, over time. `true` counts as 1, and `false` as 0.
    properties:
      type: {type: string, description: That of its events.}
      source: {type: string, description: The device.}
      field: {type: string, description: 'Its name, or a path such as `probe.celsius`.'}
      points:
        type: array
        description: Oldest first, each as its time in milliseconds since 1970 and its value.
        items: {type: array, items: {type: number}, minItems: 2, maxItems: 2}
    examples: [{type: traffic, source: km-12, field: speed, points: [[1767607200000, 41.5], [1767607500000, 38]]}]
