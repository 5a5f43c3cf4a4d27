# The readings are made up.
id: trend-compressor-failed
about: Three degrees an hour. The hold starts at the fourth reading.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 3}
  - {type: temperature, source: room-1, time: "2026-01-05T10:10:00Z", celsius: 3.5}
  - {type: temperature, source: room-1, time: "2026-01-05T10:20:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:30:00Z", celsius: 4.5}
  - {type: temperature, source: room-1, time: "2026-01-05T10:40:00Z", celsius: 5}
  - {type: temperature, source: room-1, time: "2026-01-05T10:50:00Z", celsius: 5.5}
composites:
  - {rule: warming, key: room-1, state: raised, time: "2026-01-05T10:50:00Z", data: {perHour: 3}}
---
id: trend-slow-drift
about: 1.8 degrees an hour is under the limit.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 3}
  - {type: temperature, source: room-1, time: "2026-01-05T10:10:00Z", celsius: 3.3}
  - {type: temperature, source: room-1, time: "2026-01-05T10:20:00Z", celsius: 3.6}
  - {type: temperature, source: room-1, time: "2026-01-05T10:30:00Z", celsius: 3.9}
  - {type: temperature, source: room-1, time: "2026-01-05T10:40:00Z", celsius: 4.2}
  - {type: temperature, source: room-1, time: "2026-01-05T10:50:00Z", celsius: 4.5}
  - {type: temperature, source: room-1, time: "2026-01-05T11:00:00Z", celsius: 4.8}
  - {type: temperature, source: room-1, time: "2026-01-05T11:10:00Z", celsius: 5.1}
composites: []
---
id: trend-levels-off
about: It clears once the last hour is nearly flat.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 3}
  - {type: temperature, source: room-1, time: "2026-01-05T10:10:00Z", celsius: 3.5}
  - {type: temperature, source: room-1, time: "2026-01-05T10:20:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:30:00Z", celsius: 4.5}
  - {type: temperature, source: room-1, time: "2026-01-05T10:40:00Z", celsius: 5}
  - {type: temperature, source: room-1, time: "2026-01-05T10:50:00Z", celsius: 5.5}
  - {type: temperature, source: room-1, time: "2026-01-05T11:00:00Z", celsius: 5.5}
  - {type: temperature, source: room-1, time: "2026-01-05T11:10:00Z", celsius: 5.5}
  - {type: temperature, source: room-1, time: "2026-01-05T11:20:00Z", celsius: 5.5}
  - {type: temperature, source: room-1, time: "2026-01-05T11:30:00Z", celsius: 5.5}
  - {type: temperature, source: room-1, time: "2026-01-05T11:40:00Z", celsius: 5.5}
composites:
  - {rule: warming, key: room-1, state: raised, time: "2026-01-05T10:50:00Z"}
  - {rule: warming, key: room-1, state: cleared, time: "2026-01-05T11:30:00Z", data: {perHour: 0.4}}
---
id: trend-door-opened
about: One warm reading tilts the line, but not for 20 minutes.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:10:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:20:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:30:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:40:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:50:00Z", celsius: 7}
  - {type: temperature, source: room-1, time: "2026-01-05T11:00:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T11:10:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T11:20:00Z", celsius: 4}
composites: []
---
id: trend-uneven-readings
about: The slope follows the times of the readings, and a null is left out.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 3}
  - {type: temperature, source: room-1, time: "2026-01-05T10:02:00Z", celsius: 3.1}
  - {type: temperature, source: room-1, time: "2026-01-05T10:10:00Z", celsius: null}
  - {type: temperature, source: room-1, time: "2026-01-05T10:20:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:24:00Z", celsius: 4.2}
  - {type: temperature, source: room-1, time: "2026-01-05T10:40:00Z", celsius: 5}
until: "2026-01-05T10:50:00Z"
composites:
  - {rule: warming, key: room-1, state: raised, time: "2026-01-05T10:44:00Z", data: {perHour: 3}}
