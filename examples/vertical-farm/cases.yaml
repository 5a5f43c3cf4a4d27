- id: the-papers-fall
  about: 1039 and then 499 waters the shelf once, and the refill is seen
  definitions: definitions.yaml
  events:
    - {type: water, source: probe, time: "2026-01-01T12:00:00Z", shelf: left, level: 1039}
    - {type: water, source: probe, time: "2026-01-04T12:00:00Z", shelf: left, level: 745}
    - {type: water, source: probe, time: "2026-01-07T00:00:00Z", shelf: left, level: 499}
    - {type: water, source: probe, time: "2026-01-07T01:00:00Z", shelf: left, level: 495}
    - {type: water, source: probe, time: "2026-01-07T02:00:00Z", shelf: left, level: 1030}
  composites:
    - rule: reservoir-low
      key: left
      time: "2026-01-07T00:00:00Z"
      message: the reservoir of shelf left has drained from 1039 to 499
      data: {from: 1039, to: 499}
    - {rule: reservoir-refilled, key: left, time: "2026-01-07T02:00:00Z"}

- id: a-sudden-fall
  about: a fall within a day is a leak or a lifted probe, not a trend
  definitions: definitions.yaml
  events:
    - {type: water, source: probe, time: "2026-01-01T12:00:00Z", shelf: left, level: 1039}
    - {type: water, source: probe, time: "2026-01-02T12:00:00Z", shelf: left, level: 480}
  composites: []

- id: shelves-are-apart
  about: one shelf's full reservoir and another's low one are no trend
  definitions: definitions.yaml
  events:
    - {type: water, source: probe-left, time: "2026-01-01T12:00:00Z", shelf: left, level: 1039}
    - {type: water, source: probe-right, time: "2026-01-06T12:00:00Z", shelf: right, level: 450}
  composites: []
