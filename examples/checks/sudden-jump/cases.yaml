# The readings are made up.
id: sudden-jump-up
about: A step of 7.5 degrees in five minutes.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:05:00Z", celsius: 11.5}
  - {type: temperature, source: room-1, time: "2026-01-05T10:10:00Z", celsius: 11.6}
composites:
  - {rule: sudden-jump, key: room-1, state: matched, time: "2026-01-05T10:05:00Z", data: {change: 7.5}, message: room-1 went from 4 to 11.5 °C}
---
id: sudden-jump-steady-climb
about: Steps of exactly 5 degrees are not jumps.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:05:00Z", celsius: 9}
  - {type: temperature, source: room-1, time: "2026-01-05T10:10:00Z", celsius: 14}
composites: []
---
id: sudden-jump-spike
about: The way back falls in the cooldown. A drop after the cooldown is reported.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:05:00Z", celsius: 20}
  - {type: temperature, source: room-1, time: "2026-01-05T10:10:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:30:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T10:35:00Z", celsius: -3}
composites:
  - {rule: sudden-jump, key: room-1, state: matched, time: "2026-01-05T10:05:00Z"}
  - {rule: sudden-jump, key: room-1, state: matched, time: "2026-01-05T10:35:00Z", data: {change: -7}}
---
id: sudden-jump-after-a-gap
about: Readings two hours apart are not compared, even with a battery report just before the second.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T08:00:00Z", celsius: 4}
  - {type: temperature, source: room-1, time: "2026-01-05T09:58:00Z", battery: 70}
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 12}
composites: []
---
id: sudden-jump-two-rooms
about: Each room is compared with itself, across a null reading.
definitions: rule.yaml
events:
  - {type: temperature, source: room-1, time: "2026-01-05T10:00:00Z", celsius: 4}
  - {type: temperature, source: freezer-1, time: "2026-01-05T10:01:00Z", celsius: -20}
  - {type: temperature, source: room-1, time: "2026-01-05T10:02:00Z", celsius: null}
  - {type: temperature, source: freezer-1, time: "2026-01-05T10:03:00Z", celsius: -19}
  - {type: temperature, source: room-1, time: "2026-01-05T10:04:00Z", celsius: 10}
composites:
  - {rule: sudden-jump, key: room-1, state: matched, time: "2026-01-05T10:04:00Z"}
