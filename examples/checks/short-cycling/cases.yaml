# The readings are made up.
id: short-cycling-four-starts
about: It raises at the fourth start.
definitions: rule.yaml
events:
  - {type: compressor, source: unit-1, time: "2026-01-05T10:00:00Z", running: false}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:02:00Z", running: true}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:05:00Z", running: false}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:08:00Z", running: true}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:11:00Z", running: false}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:14:00Z", running: true}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:17:00Z", running: false}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:20:00Z", running: true}
composites:
  - {rule: short-cycling, key: unit-1, state: raised, time: "2026-01-05T10:20:00Z", message: "starts of unit-1 in the last 30 minutes: 4"}
---
id: short-cycling-spread-out
about: The first start leaves the window just as the fourth comes.
definitions: rule.yaml
events:
  - {type: compressor, source: unit-1, time: "2026-01-05T10:00:00Z", running: false}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:02:00Z", running: true}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:05:00Z", running: false}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:08:00Z", running: true}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:11:00Z", running: false}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:14:00Z", running: true}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:17:00Z", running: false}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:32:00Z", running: true}
until: "2026-01-05T11:30:00Z"
composites: []
---
id: short-cycling-settles
about: It clears as the starts grow old, with no further event.
definitions: rule.yaml
events:
  - {type: compressor, source: unit-1, time: "2026-01-05T10:00:00Z", running: false}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:02:00Z", running: true}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:05:00Z", running: false}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:08:00Z", running: true}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:11:00Z", running: false}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:14:00Z", running: true}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:17:00Z", running: false}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:20:00Z", running: true}
until: "2026-01-05T11:30:00Z"
composites:
  - {rule: short-cycling, key: unit-1, state: raised, time: "2026-01-05T10:20:00Z"}
  - {rule: short-cycling, key: unit-1, state: cleared, time: "2026-01-05T10:44:00Z"}
---
id: short-cycling-repeated-state
about: A state that is sent every minute is one start, whatever comes between.
definitions: rule.yaml
events:
  - {type: compressor, source: unit-1, time: "2026-01-05T10:00:00Z", running: false}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:01:00Z", running: true}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:02:00Z", running: true}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:03:00Z", amps: 3.1}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:04:00Z", running: true}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:05:00Z", running: true}
  - {type: compressor, source: unit-1, time: "2026-01-05T10:06:00Z", running: true}
until: "2026-01-05T11:00:00Z"
composites: []
