# The readings are made up.
id: actuator-without-effect-dry
about: The pump runs and the meter shows a trickle.
definitions: rule.yaml
events:
  - {type: pump, source: relay-east, time: "2026-01-05T06:00:00Z", line: east, running: true}
  - {type: flow, source: meter-east, time: "2026-01-05T06:01:00Z", line: east, litresPerMinute: 0.4}
  - {type: flow, source: meter-east, time: "2026-01-05T06:02:00Z", line: east, litresPerMinute: 0.3}
until: "2026-01-05T06:10:00Z"
composites:
  - {rule: pump-without-flow, key: east, state: raised, time: "2026-01-05T06:03:00Z", message: line east has 0.3 litres a minute}
---
id: actuator-without-effect-slow-to-prime
about: Water comes just in time, and stops with the pump.
definitions: rule.yaml
events:
  - {type: pump, source: relay-east, time: "2026-01-05T06:00:00Z", line: east, running: true}
  - {type: flow, source: meter-east, time: "2026-01-05T06:01:00Z", line: east, litresPerMinute: 0}
  - {type: flow, source: meter-east, time: "2026-01-05T06:02:50Z", line: east, litresPerMinute: 22}
  - {type: flow, source: meter-east, time: "2026-01-05T06:04:00Z", line: east, litresPerMinute: 24}
  - {type: pump, source: relay-east, time: "2026-01-05T06:05:00Z", line: east, running: false}
  - {type: flow, source: meter-east, time: "2026-01-05T06:05:10Z", line: east, litresPerMinute: 0}
until: "2026-01-05T06:20:00Z"
composites: []
---
id: actuator-without-effect-recovers
about: Flow clears the first alarm, and switching off clears the second.
definitions: rule.yaml
events:
  - {type: pump, source: relay-east, time: "2026-01-05T06:00:00Z", line: east, running: true}
  - {type: flow, source: meter-east, time: "2026-01-05T06:05:00Z", line: east, litresPerMinute: 20}
  - {type: flow, source: meter-east, time: "2026-01-05T06:06:00Z", line: east, litresPerMinute: 1}
  - {type: pump, source: relay-east, time: "2026-01-05T06:12:00Z", line: east, running: false}
until: "2026-01-05T06:20:00Z"
composites:
  - {rule: pump-without-flow, key: east, state: raised, time: "2026-01-05T06:03:00Z"}
  - {rule: pump-without-flow, key: east, state: cleared, time: "2026-01-05T06:05:00Z"}
  - {rule: pump-without-flow, key: east, state: raised, time: "2026-01-05T06:09:00Z"}
  - {rule: pump-without-flow, key: east, state: cleared, time: "2026-01-05T06:12:00Z"}
---
id: actuator-without-effect-meter-goes-quiet
about: The last good reading counts for two minutes, and then the hold begins.
definitions: rule.yaml
events:
  - {type: pump, source: relay-east, time: "2026-01-05T06:00:00Z", line: east, running: true}
  - {type: flow, source: meter-east, time: "2026-01-05T06:01:00Z", line: east, litresPerMinute: 22}
until: "2026-01-05T06:10:00Z"
composites:
  - {rule: pump-without-flow, key: east, state: raised, time: "2026-01-05T06:06:00Z"}
---
id: actuator-without-effect-other-line
about: Flow in another line does not count.
definitions: rule.yaml
events:
  - {type: pump, source: relay-east, time: "2026-01-05T06:00:00Z", line: east, running: true}
  - {type: flow, source: meter-west, time: "2026-01-05T06:01:00Z", line: west, litresPerMinute: 22}
  - {type: flow, source: meter-west, time: "2026-01-05T06:02:00Z", line: west, litresPerMinute: 22}
until: "2026-01-05T06:10:00Z"
composites:
  - {rule: pump-without-flow, key: east, state: raised, time: "2026-01-05T06:03:00Z"}
