# The readings are made up.
id: stuck-value-stuck
about: It raises three hours after the first repeat.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T08:00:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T08:30:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T09:00:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T09:30:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T10:30:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T11:00:00Z", celsius: 4.1}
until: "2026-01-05T11:45:00Z"
composites:
  - {rule: stuck-value, key: room-1, state: raised, time: "2026-01-05T11:30:00Z", message: room-1 reads 4.1 °C}
---
id: stuck-value-one-flicker
about: The smallest change starts the three hours again.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T08:00:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T08:30:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T09:00:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T09:30:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T10:30:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T11:00:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T11:29:00Z", celsius: 4.2}
  - {type: temperature, source: room-1, time: "2026-01-05T11:45:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T12:00:00Z", celsius: 4.1}
until: "2026-01-05T12:30:00Z"
composites: []
---
id: stuck-value-recovers
about: Going silent does not clear it. The first different value does.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T08:00:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T08:30:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T09:00:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T09:30:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T10:30:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T11:00:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T14:00:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T14:30:00Z", celsius: 3.8}
composites:
  - {rule: stuck-value, key: room-1, state: raised, time: "2026-01-05T11:30:00Z"}
  - {rule: stuck-value, key: room-1, state: cleared, time: "2026-01-05T14:30:00Z"}
---
id: stuck-value-dead-probe
about: A probe that repeats itself once and then sends only its battery level is not stuck.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T08:00:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T08:30:00Z", celsius: 4.1}
  - {type: temperature, source: room-1, time: "2026-01-05T09:00:00Z", battery: 9}
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", battery: 8}
until: "2026-01-05T13:00:00Z"
composites: []
---
id: stuck-value-spellings
about: 4, 4.0 and the text "4.0" are one value.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T08:00:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T08:30:00Z", celsius: 4.0}
  - {type: temperature, source: room-1, time: "2026-01-05T09:00:00Z", celsius: "4.0"}
  - {type: temperature, source: room-1, time: "2026-01-05T09:30:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:30:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T11:00:00Z", celsius: 4}
until: "2026-01-05T11:45:00Z"
composites:
  - {rule: stuck-value, key: room-1, state: raised, time: "2026-01-05T11:30:00Z"}
