# The readings are made up.
id: silence-stops
about: One probe stops while the other goes on.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4}
  - {type: temperature, source: room-2, time: "2026-01-05T10:00:00Z", celsius: 5}
  - {type: temperature, source: room-2, time: "2026-01-05T10:10:00Z", celsius: 5}
  - {type: temperature, source: room-2, time: "2026-01-05T10:20:00Z", celsius: 5}
composites:
  - {rule: sensor-silent, key: room-1, state: raised, time: "2026-01-05T10:16:00Z", message: the last temperature from room-1 is 4}
---
id: silence-just-in-time
about: A reading one second before the limit.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4}
  - {type: temperature, source: room-2, time: "2026-01-05T10:00:00Z", celsius: 5}
  - {type: temperature, source: room-2, time: "2026-01-05T10:10:00Z", celsius: 5}
  - {type: temperature, source: room-1, time: "2026-01-05T10:15:59Z", celsius: 4}
until: "2026-01-05T10:20:00Z"
composites: []
---
id: silence-returns
about: The next reading clears it.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4}
  - {type: temperature, source: room-2, time: "2026-01-05T10:00:00Z", celsius: 5}
  - {type: temperature, source: room-2, time: "2026-01-05T10:10:00Z", celsius: 5}
  - {type: temperature, source: room-2, time: "2026-01-05T10:20:00Z", celsius: 5}
  - {type: temperature, source: room-1, time: "2026-01-05T10:25:00Z", celsius: 4}
composites:
  - {rule: sensor-silent, key: room-1, state: raised, time: "2026-01-05T10:16:00Z"}
  - {rule: sensor-silent, key: room-1, state: cleared, time: "2026-01-05T10:25:00Z"}
---
id: silence-never-seen
about: An expected probe that never reports.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:10:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:20:00Z", celsius: 4}
composites:
  - {rule: sensor-silent, key: room-2, state: raised, time: "2026-01-05T10:16:00Z", message: the last temperature from room-2 is unknown}
---
id: silence-only-errors
about: A device whose probe has come off keeps sending, and is reported all the same.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4}
  - {type: temperature, source: room-2, time: "2026-01-05T10:00:00Z", celsius: 5}
  - {type: temperature, source: room-1, time: "2026-01-05T10:05:00Z", celsius: -127}
  - {type: temperature, source: room-1, time: "2026-01-05T10:10:00Z", celsius: null}
  - {type: temperature, source: room-2, time: "2026-01-05T10:10:00Z", celsius: 5}
  - {type: temperature, source: room-1, time: "2026-01-05T10:15:00Z", battery: 80}
  - {type: temperature, source: room-2, time: "2026-01-05T10:20:00Z", celsius: 5}
composites:
  - {rule: sensor-silent, key: room-1, state: raised, time: "2026-01-05T10:16:00Z"}
