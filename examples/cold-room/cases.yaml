id: an-open-door-is-no-alarm-but-a-failure-is
definitions: definitions.yaml
events:
  - {type: temperature, source: dairy, time: "2026-01-05T10:00:00Z", celsius: 11}
  - {type: temperature, source: dairy, time: "2026-01-05T10:10:00Z", celsius: 4}
  - {type: temperature, source: dairy, time: "2026-01-05T11:00:00Z", celsius: 9}
until: "2026-01-05T12:00:00Z"
composites:
  - {rule: too-warm, state: raised, time: "2026-01-05T11:20:00Z"}
