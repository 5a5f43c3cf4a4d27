# The readings are made up.
id: sensors-disagree-drifted
about: One probe reads three degrees high.
definitions: rule.yaml
events:
  - {type: temperature, source: probe-a, time: "2026-01-05T10:00:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:01:00Z", room: dairy, celsius: 7}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:05:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:06:00Z", room: dairy, celsius: 7}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:10:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:11:00Z", room: dairy, celsius: 7}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:15:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:16:00Z", room: dairy, celsius: 7}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:20:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:21:00Z", room: dairy, celsius: 7}
until: "2026-01-05T10:25:00Z"
composites:
  - {rule: probes-disagree, key: dairy, state: raised, time: "2026-01-05T10:21:00Z", message: the probes in dairy read from 4 to 7 °C}
---
id: sensors-disagree-two-degrees
about: Exactly two degrees apart is allowed.
definitions: rule.yaml
events:
  - {type: temperature, source: probe-a, time: "2026-01-05T10:00:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:01:00Z", room: dairy, celsius: 6}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:05:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:06:00Z", room: dairy, celsius: 6}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:10:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:11:00Z", room: dairy, celsius: 6}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:15:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:16:00Z", room: dairy, celsius: 6}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:20:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:21:00Z", room: dairy, celsius: 6}
until: "2026-01-05T10:25:00Z"
composites: []
---
id: sensors-disagree-both-warm-up
about: Both probes see the same step, a minute apart.
definitions: rule.yaml
events:
  - {type: temperature, source: probe-a, time: "2026-01-05T10:00:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:01:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:05:00Z", room: dairy, celsius: 8}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:06:00Z", room: dairy, celsius: 8}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:10:00Z", room: dairy, celsius: 8}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:11:00Z", room: dairy, celsius: 8}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:15:00Z", room: dairy, celsius: 8}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:16:00Z", room: dairy, celsius: 8}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:20:00Z", room: dairy, celsius: 8}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:21:00Z", room: dairy, celsius: 8}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:25:00Z", room: dairy, celsius: 8}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:26:00Z", room: dairy, celsius: 8}
until: "2026-01-05T10:30:00Z"
composites: []
---
id: sensors-disagree-recovers
about: It clears when the last wrong reading leaves the window.
definitions: rule.yaml
events:
  - {type: temperature, source: probe-a, time: "2026-01-05T10:00:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:01:00Z", room: dairy, celsius: 7}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:05:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:06:00Z", room: dairy, celsius: 7}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:10:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:11:00Z", room: dairy, celsius: 7}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:15:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:16:00Z", room: dairy, celsius: 7}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:20:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:21:00Z", room: dairy, celsius: 7}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:25:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:26:00Z", room: dairy, celsius: 4.2}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:30:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:31:00Z", room: dairy, celsius: 4.2}
until: "2026-01-05T10:35:00Z"
composites:
  - {rule: probes-disagree, key: dairy, state: raised, time: "2026-01-05T10:21:00Z"}
  - {rule: probes-disagree, key: dairy, state: cleared, time: "2026-01-05T10:33:00Z"}
---
id: sensors-disagree-one-probe-dies
about: A probe that is left alone agrees with nothing, so the alarm stays.
definitions: rule.yaml
events:
  - {type: temperature, source: probe-a, time: "2026-01-05T10:00:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:01:00Z", room: dairy, celsius: 7}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:05:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:06:00Z", room: dairy, celsius: 7}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:10:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:11:00Z", room: dairy, celsius: 7}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:15:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:16:00Z", room: dairy, celsius: 7}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:20:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-b, time: "2026-01-05T10:21:00Z", room: dairy, celsius: 7}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:25:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:30:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:35:00Z", room: dairy, celsius: 4}
  - {type: temperature, source: probe-a, time: "2026-01-05T10:40:00Z", room: dairy, celsius: 4}
composites:
  - {rule: probes-disagree, key: dairy, state: raised, time: "2026-01-05T10:21:00Z"}
