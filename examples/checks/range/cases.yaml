# The readings are made up.
id: range-too-warm
about: It raises 15 minutes after the first warm reading, and reminds an hour later.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 5}
  - {type: temperature, source: room-1, time: "2026-01-05T10:05:00Z", celsius: 8.4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:15:00Z", celsius: 9.1}
until: "2026-01-05T11:30:00Z"
composites:
  - {rule: out-of-range, key: room-1, state: raised, time: "2026-01-05T10:20:00Z", message: room-1 is at 9.1 °C; the range is 2 to 8}
  - {rule: out-of-range, key: room-1, state: reminder, time: "2026-01-05T11:20:00Z"}
---
id: range-too-cold
about: Only the room that is freezing raises.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 1.5}
  - {type: temperature, source: room-2, time: "2026-01-05T10:00:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:10:00Z", celsius: 0.8}
  - {type: temperature, source: room-2, time: "2026-01-05T10:10:00Z", celsius: 4.2}
until: "2026-01-05T10:30:00Z"
composites:
  - {rule: out-of-range, key: room-1, state: raised, time: "2026-01-05T10:15:00Z", severity: critical}
---
id: range-door-opened
about: Fourteen warm minutes are not enough, and 8 itself is in range.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 9}
  - {type: temperature, source: room-1, time: "2026-01-05T10:14:00Z", celsius: 8}
  - {type: temperature, source: room-1, time: "2026-01-05T10:15:00Z", celsius: 9}
  - {type: temperature, source: room-1, time: "2026-01-05T10:29:00Z", celsius: 6}
until: "2026-01-05T11:00:00Z"
composites: []
---
id: range-recovers
about: Hovering round the limit does not clear it. Five minutes well inside do.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 9}
  - {type: temperature, source: room-1, time: "2026-01-05T10:20:00Z", celsius: 7.9}
  - {type: temperature, source: room-1, time: "2026-01-05T10:25:00Z", celsius: 8.1}
  - {type: temperature, source: room-1, time: "2026-01-05T10:30:00Z", celsius: 7.4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:33:00Z", celsius: 7.8}
  - {type: temperature, source: room-1, time: "2026-01-05T10:40:00Z", celsius: 6}
until: "2026-01-05T11:30:00Z"
composites:
  - {rule: out-of-range, key: room-1, state: raised, time: "2026-01-05T10:15:00Z"}
  - {rule: out-of-range, key: room-1, state: cleared, time: "2026-01-05T10:45:00Z"}
---
id: range-probe-errors
about: Error values, nulls and battery reports neither start a hold nor end one, and a number may come as text.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4}
  - {type: temperature, source: room-2, time: "2026-01-05T10:00:00Z", celsius: "9.5"}
  - {type: temperature, source: room-1, time: "2026-01-05T10:01:00Z", celsius: -127}
  - {type: temperature, source: room-1, time: "2026-01-05T10:02:00Z", celsius: 85}
  - {type: temperature, source: room-2, time: "2026-01-05T10:05:00Z", celsius: null}
  - {type: temperature, source: room-2, time: "2026-01-05T10:10:00Z", battery: 71}
until: "2026-01-05T10:30:00Z"
composites:
  - {rule: out-of-range, key: room-2, state: raised, time: "2026-01-05T10:15:00Z", message: room-2 is at 9.5 °C; the range is 2 to 8}
