# The readings are made up.
id: outage-power-cut
about: Three sensors stop. Only site-outage, which tells someone, and sensor-quiet, which does not, fire.
definitions: rule.yaml
events:
  - {type: temperature, source: a, time: "2026-01-05T10:00:00Z", site: north, celsius: 4}
  - {type: temperature, source: b, time: "2026-01-05T10:05:00Z", site: north, celsius: 4}
  - {type: temperature, source: c, time: "2026-01-05T10:10:00Z", site: north, celsius: 4}
until: "2026-01-05T11:00:00Z"
composites:
  - {rule: site-outage, key: north, state: raised, time: "2026-01-05T10:30:00Z"}
  - {rule: sensor-quiet, key: north/a, state: raised, time: "2026-01-05T10:35:00Z"}
  - {rule: sensor-quiet, key: north/b, state: raised, time: "2026-01-05T10:40:00Z"}
  - {rule: sensor-quiet, key: north/c, state: raised, time: "2026-01-05T10:45:00Z"}
---
id: outage-one-sensor
about: One sensor stops and the site goes on, so the sensor is named.
definitions: rule.yaml
events:
  - {type: temperature, source: a, time: "2026-01-05T10:00:00Z", site: north, celsius: 4}
  - {type: temperature, source: b, time: "2026-01-05T10:00:00Z", site: north, celsius: 4}
  - {type: temperature, source: b, time: "2026-01-05T10:15:00Z", site: north, celsius: 4}
  - {type: temperature, source: b, time: "2026-01-05T10:30:00Z", site: north, celsius: 4}
  - {type: temperature, source: b, time: "2026-01-05T10:45:00Z", site: north, celsius: 4}
composites:
  - {rule: sensor-quiet, key: north/a, state: raised, time: "2026-01-05T10:35:00Z"}
  - {rule: sensor-lost, key: north, state: matched, time: "2026-01-05T10:35:00Z", data: {sensor: a}}
---
id: outage-short-break
about: A break of 19 minutes is no outage.
definitions: rule.yaml
events:
  - {type: temperature, source: a, time: "2026-01-05T10:00:00Z", site: north, celsius: 4}
  - {type: temperature, source: b, time: "2026-01-05T10:00:00Z", site: north, celsius: 4}
  - {type: temperature, source: a, time: "2026-01-05T10:19:00Z", site: north, celsius: 4}
  - {type: temperature, source: b, time: "2026-01-05T10:19:00Z", site: north, celsius: 4}
until: "2026-01-05T10:30:00Z"
composites: []
---
id: outage-one-stays-away
about: The site returns without one sensor, which is named at its next reminder.
definitions: rule.yaml
events:
  - {type: temperature, source: a, time: "2026-01-05T10:00:00Z", site: north, celsius: 4}
  - {type: temperature, source: b, time: "2026-01-05T10:00:00Z", site: north, celsius: 4}
  - {type: temperature, source: b, time: "2026-01-05T11:10:00Z", site: north, celsius: 4}
  - {type: temperature, source: b, time: "2026-01-05T11:25:00Z", site: north, celsius: 4}
  - {type: temperature, source: b, time: "2026-01-05T11:40:00Z", site: north, celsius: 4}
composites:
  - {rule: site-outage, key: north, state: raised, time: "2026-01-05T10:20:00Z"}
  - {rule: sensor-quiet, key: north/a, state: raised, time: "2026-01-05T10:35:00Z"}
  - {rule: sensor-quiet, key: north/b, state: raised, time: "2026-01-05T10:35:00Z"}
  - {rule: site-outage, key: north, state: cleared, time: "2026-01-05T11:10:00Z"}
  - {rule: sensor-quiet, key: north/b, state: cleared, time: "2026-01-05T11:10:00Z"}
  - {rule: sensor-quiet, key: north/a, state: reminder, time: "2026-01-05T11:35:00Z"}
  - {rule: sensor-lost, key: north, state: matched, time: "2026-01-05T11:35:00Z", data: {sensor: a}}
---
id: outage-two-sites
about: An outage at one site does not hide a lost sensor at another.
definitions: rule.yaml
events:
  - {type: temperature, source: a, time: "2026-01-05T10:00:00Z", site: north, celsius: 4}
  - {type: temperature, source: x, time: "2026-01-05T10:00:00Z", site: south, celsius: 4}
  - {type: temperature, source: y, time: "2026-01-05T10:00:00Z", site: south, celsius: 4}
  - {type: temperature, source: y, time: "2026-01-05T10:15:00Z", site: south, celsius: 4}
  - {type: temperature, source: y, time: "2026-01-05T10:30:00Z", site: south, celsius: 4}
until: "2026-01-05T10:40:00Z"
composites:
  - {rule: site-outage, key: north, state: raised, time: "2026-01-05T10:20:00Z"}
  - {rule: sensor-quiet, key: north/a, state: raised, time: "2026-01-05T10:35:00Z"}
  - {rule: sensor-quiet, key: south/x, state: raised, time: "2026-01-05T10:35:00Z"}
  - {rule: sensor-lost, key: south, state: matched, time: "2026-01-05T10:35:00Z", data: {sensor: x}}
