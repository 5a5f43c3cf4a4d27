# The readings are made up, not Madrid's. The history is five mornings, flowing near 90 km/h and jammed near 30.
- id: the-window-slides
  about: four slow readings in a row give two matches
  definitions: definitions.yaml
  history: &mornings
    - {type: m30-traffic, source: a, time: "2026-01-05T08:00:00+01:00", speed: 88, intensity: 1480}
    - {type: m30-traffic, source: a, time: "2026-01-05T08:15:00+01:00", speed: 89, intensity: 1490}
    - {type: m30-traffic, source: a, time: "2026-01-05T08:30:00+01:00", speed: 90, intensity: 1500}
    - {type: m30-traffic, source: a, time: "2026-01-05T08:45:00+01:00", speed: 91, intensity: 1510}
    - {type: m30-traffic, source: a, time: "2026-01-05T09:00:00+01:00", speed: 32, intensity: 580}
    - {type: m30-traffic, source: a, time: "2026-01-05T09:15:00+01:00", speed: 28, intensity: 590}
    - {type: m30-traffic, source: a, time: "2026-01-05T09:30:00+01:00", speed: 29, intensity: 600}
    - {type: m30-traffic, source: a, time: "2026-01-05T09:45:00+01:00", speed: 90, intensity: 1510}
    - {type: m30-traffic, source: a, time: "2026-01-05T10:00:00+01:00", speed: 91, intensity: 1480}
    - {type: m30-traffic, source: a, time: "2026-01-05T10:15:00+01:00", speed: 92, intensity: 1490}
    - {type: m30-traffic, source: a, time: "2026-01-06T08:00:00+01:00", speed: 88, intensity: 1500}
    - {type: m30-traffic, source: a, time: "2026-01-06T08:15:00+01:00", speed: 89, intensity: 1510}
    - {type: m30-traffic, source: a, time: "2026-01-06T08:30:00+01:00", speed: 90, intensity: 1480}
    - {type: m30-traffic, source: a, time: "2026-01-06T08:45:00+01:00", speed: 91, intensity: 1490}
    - {type: m30-traffic, source: a, time: "2026-01-06T09:00:00+01:00", speed: 32, intensity: 600}
    - {type: m30-traffic, source: a, time: "2026-01-06T09:15:00+01:00", speed: 28, intensity: 610}
    - {type: m30-traffic, source: a, time: "2026-01-06T09:30:00+01:00", speed: 29, intensity: 580}
    - {type: m30-traffic, source: a, time: "2026-01-06T09:45:00+01:00", speed: 90, intensity: 1490}
    - {type: m30-traffic, source: a, time: "2026-01-06T10:00:00+01:00", speed: 91, intensity: 1500}
    - {type: m30-traffic, source: a, time: "2026-01-06T10:15:00+01:00", speed: 92, intensity: 1510}
    - {type: m30-traffic, source: a, time: "2026-01-07T08:00:00+01:00", speed: 88, intensity: 1480}
    - {type: m30-traffic, source: a, time: "2026-01-07T08:15:00+01:00", speed: 89, intensity: 1490}
    - {type: m30-traffic, source: a, time: "2026-01-07T08:30:00+01:00", speed: 90, intensity: 1500}
    - {type: m30-traffic, source: a, time: "2026-01-07T08:45:00+01:00", speed: 91, intensity: 1510}
    - {type: m30-traffic, source: a, time: "2026-01-07T09:00:00+01:00", speed: 32, intensity: 580}
    - {type: m30-traffic, source: a, time: "2026-01-07T09:15:00+01:00", speed: 28, intensity: 590}
    - {type: m30-traffic, source: a, time: "2026-01-07T09:30:00+01:00", speed: 29, intensity: 600}
    - {type: m30-traffic, source: a, time: "2026-01-07T09:45:00+01:00", speed: 90, intensity: 1510}
    - {type: m30-traffic, source: a, time: "2026-01-07T10:00:00+01:00", speed: 91, intensity: 1480}
    - {type: m30-traffic, source: a, time: "2026-01-07T10:15:00+01:00", speed: 92, intensity: 1490}
    - {type: m30-traffic, source: a, time: "2026-01-08T08:00:00+01:00", speed: 88, intensity: 1500}
    - {type: m30-traffic, source: a, time: "2026-01-08T08:15:00+01:00", speed: 89, intensity: 1510}
    - {type: m30-traffic, source: a, time: "2026-01-08T08:30:00+01:00", speed: 90, intensity: 1480}
    - {type: m30-traffic, source: a, time: "2026-01-08T08:45:00+01:00", speed: 91, intensity: 1490}
    - {type: m30-traffic, source: a, time: "2026-01-08T09:00:00+01:00", speed: 32, intensity: 600}
    - {type: m30-traffic, source: a, time: "2026-01-08T09:15:00+01:00", speed: 28, intensity: 610}
    - {type: m30-traffic, source: a, time: "2026-01-08T09:30:00+01:00", speed: 29, intensity: 580}
    - {type: m30-traffic, source: a, time: "2026-01-08T09:45:00+01:00", speed: 90, intensity: 1490}
    - {type: m30-traffic, source: a, time: "2026-01-08T10:00:00+01:00", speed: 91, intensity: 1500}
    - {type: m30-traffic, source: a, time: "2026-01-08T10:15:00+01:00", speed: 92, intensity: 1510}
    - {type: m30-traffic, source: a, time: "2026-01-09T08:00:00+01:00", speed: 88, intensity: 1480}
    - {type: m30-traffic, source: a, time: "2026-01-09T08:15:00+01:00", speed: 89, intensity: 1490}
    - {type: m30-traffic, source: a, time: "2026-01-09T08:30:00+01:00", speed: 90, intensity: 1500}
    - {type: m30-traffic, source: a, time: "2026-01-09T08:45:00+01:00", speed: 91, intensity: 1510}
    - {type: m30-traffic, source: a, time: "2026-01-09T09:00:00+01:00", speed: 32, intensity: 580}
    - {type: m30-traffic, source: a, time: "2026-01-09T09:15:00+01:00", speed: 28, intensity: 590}
    - {type: m30-traffic, source: a, time: "2026-01-09T09:30:00+01:00", speed: 29, intensity: 600}
    - {type: m30-traffic, source: a, time: "2026-01-09T09:45:00+01:00", speed: 90, intensity: 1510}
    - {type: m30-traffic, source: a, time: "2026-01-09T10:00:00+01:00", speed: 91, intensity: 1480}
    - {type: m30-traffic, source: a, time: "2026-01-09T10:15:00+01:00", speed: 92, intensity: 1490}
  events:
    - {type: m30-traffic, source: a, time: "2026-01-12T09:00:00+01:00", speed: 30, intensity: 600}
    - {type: m30-traffic, source: a, time: "2026-01-12T09:15:00+01:00", speed: 30, intensity: 600}
    - {type: m30-traffic, source: a, time: "2026-01-12T09:30:00+01:00", speed: 30, intensity: 600}
    - {type: m30-traffic, source: a, time: "2026-01-12T09:45:00+01:00", speed: 30, intensity: 600}
  composites:
    - {rule: m30-bad-traffic, key: a, time: "2026-01-12T09:30:00+01:00"}
    - {rule: m30-bad-traffic, key: a, time: "2026-01-12T09:45:00+01:00"}

- id: the-weekend
  about: a Saturday has no thresholds
  definitions: definitions.yaml
  history: *mornings
  events:
    - {type: m30-traffic, source: a, time: "2026-01-10T09:00:00+01:00", speed: 30, intensity: 600}
    - {type: m30-traffic, source: a, time: "2026-01-10T09:15:00+01:00", speed: 30, intensity: 600}
    - {type: m30-traffic, source: a, time: "2026-01-10T09:30:00+01:00", speed: 30, intensity: 600}
  composites: []
