# The readings are made up. The history is five mornings of one road, flowing near 90 km/h and jammed near 30.
- id: a-jam
  about: three slow readings in a row are bad traffic, and the cooldown makes one event of a long jam
  definitions: definitions.yaml
  history: &mornings
    - {type: traffic, source: ring, time: "2026-01-05T07:00:00+01:00", speed: 88, intensity: 1480}
    - {type: traffic, source: ring, time: "2026-01-05T07:15:00+01:00", speed: 89, intensity: 1490}
    - {type: traffic, source: ring, time: "2026-01-05T07:30:00+01:00", speed: 90, intensity: 1500}
    - {type: traffic, source: ring, time: "2026-01-05T07:45:00+01:00", speed: 91, intensity: 1510}
    - {type: traffic, source: ring, time: "2026-01-05T08:00:00+01:00", speed: 32, intensity: 580}
    - {type: traffic, source: ring, time: "2026-01-05T08:15:00+01:00", speed: 28, intensity: 590}
    - {type: traffic, source: ring, time: "2026-01-05T08:30:00+01:00", speed: 29, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-05T08:45:00+01:00", speed: 90, intensity: 1510}
    - {type: traffic, source: ring, time: "2026-01-05T09:00:00+01:00", speed: 91, intensity: 1480}
    - {type: traffic, source: ring, time: "2026-01-05T09:15:00+01:00", speed: 92, intensity: 1490}
    - {type: traffic, source: ring, time: "2026-01-06T07:00:00+01:00", speed: 88, intensity: 1500}
    - {type: traffic, source: ring, time: "2026-01-06T07:15:00+01:00", speed: 89, intensity: 1510}
    - {type: traffic, source: ring, time: "2026-01-06T07:30:00+01:00", speed: 90, intensity: 1480}
    - {type: traffic, source: ring, time: "2026-01-06T07:45:00+01:00", speed: 91, intensity: 1490}
    - {type: traffic, source: ring, time: "2026-01-06T08:00:00+01:00", speed: 32, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-06T08:15:00+01:00", speed: 28, intensity: 610}
    - {type: traffic, source: ring, time: "2026-01-06T08:30:00+01:00", speed: 29, intensity: 580}
    - {type: traffic, source: ring, time: "2026-01-06T08:45:00+01:00", speed: 90, intensity: 1490}
    - {type: traffic, source: ring, time: "2026-01-06T09:00:00+01:00", speed: 91, intensity: 1500}
    - {type: traffic, source: ring, time: "2026-01-06T09:15:00+01:00", speed: 92, intensity: 1510}
    - {type: traffic, source: ring, time: "2026-01-07T07:00:00+01:00", speed: 88, intensity: 1480}
    - {type: traffic, source: ring, time: "2026-01-07T07:15:00+01:00", speed: 89, intensity: 1490}
    - {type: traffic, source: ring, time: "2026-01-07T07:30:00+01:00", speed: 90, intensity: 1500}
    - {type: traffic, source: ring, time: "2026-01-07T07:45:00+01:00", speed: 91, intensity: 1510}
    - {type: traffic, source: ring, time: "2026-01-07T08:00:00+01:00", speed: 32, intensity: 580}
    - {type: traffic, source: ring, time: "2026-01-07T08:15:00+01:00", speed: 28, intensity: 590}
    - {type: traffic, source: ring, time: "2026-01-07T08:30:00+01:00", speed: 29, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-07T08:45:00+01:00", speed: 90, intensity: 1510}
    - {type: traffic, source: ring, time: "2026-01-07T09:00:00+01:00", speed: 91, intensity: 1480}
    - {type: traffic, source: ring, time: "2026-01-07T09:15:00+01:00", speed: 92, intensity: 1490}
    - {type: traffic, source: ring, time: "2026-01-08T07:00:00+01:00", speed: 88, intensity: 1500}
    - {type: traffic, source: ring, time: "2026-01-08T07:15:00+01:00", speed: 89, intensity: 1510}
    - {type: traffic, source: ring, time: "2026-01-08T07:30:00+01:00", speed: 90, intensity: 1480}
    - {type: traffic, source: ring, time: "2026-01-08T07:45:00+01:00", speed: 91, intensity: 1490}
    - {type: traffic, source: ring, time: "2026-01-08T08:00:00+01:00", speed: 32, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-08T08:15:00+01:00", speed: 28, intensity: 610}
    - {type: traffic, source: ring, time: "2026-01-08T08:30:00+01:00", speed: 29, intensity: 580}
    - {type: traffic, source: ring, time: "2026-01-08T08:45:00+01:00", speed: 90, intensity: 1490}
    - {type: traffic, source: ring, time: "2026-01-08T09:00:00+01:00", speed: 91, intensity: 1500}
    - {type: traffic, source: ring, time: "2026-01-08T09:15:00+01:00", speed: 92, intensity: 1510}
    - {type: traffic, source: ring, time: "2026-01-09T07:00:00+01:00", speed: 88, intensity: 1480}
    - {type: traffic, source: ring, time: "2026-01-09T07:15:00+01:00", speed: 89, intensity: 1490}
    - {type: traffic, source: ring, time: "2026-01-09T07:30:00+01:00", speed: 90, intensity: 1500}
    - {type: traffic, source: ring, time: "2026-01-09T07:45:00+01:00", speed: 91, intensity: 1510}
    - {type: traffic, source: ring, time: "2026-01-09T08:00:00+01:00", speed: 32, intensity: 580}
    - {type: traffic, source: ring, time: "2026-01-09T08:15:00+01:00", speed: 28, intensity: 590}
    - {type: traffic, source: ring, time: "2026-01-09T08:30:00+01:00", speed: 29, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-09T08:45:00+01:00", speed: 90, intensity: 1510}
    - {type: traffic, source: ring, time: "2026-01-09T09:00:00+01:00", speed: 91, intensity: 1480}
    - {type: traffic, source: ring, time: "2026-01-09T09:15:00+01:00", speed: 92, intensity: 1490}
  events:
    - {type: traffic, source: ring, time: "2026-01-12T08:00:00+01:00", speed: 90, intensity: 1500}
    - {type: traffic, source: ring, time: "2026-01-12T08:05:00+01:00", speed: 30, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-12T08:10:00+01:00", speed: 30, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-12T08:15:00+01:00", speed: 30, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-12T08:20:00+01:00", speed: 30, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-12T08:25:00+01:00", speed: 30, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-12T08:30:00+01:00", speed: 30, intensity: 600}
  composites:
    - {rule: bad-traffic, key: ring, time: "2026-01-12T08:15:00+01:00"}

- id: stop-and-go
  about: a flowing reading breaks the row
  definitions: definitions.yaml
  history: *mornings
  events:
    - {type: traffic, source: ring, time: "2026-01-12T08:00:00+01:00", speed: 30, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-12T08:05:00+01:00", speed: 30, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-12T08:10:00+01:00", speed: 90, intensity: 1500}
    - {type: traffic, source: ring, time: "2026-01-12T08:15:00+01:00", speed: 30, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-12T08:20:00+01:00", speed: 30, intensity: 600}
  composites: []

- id: another-period
  about: the morning's thresholds do not apply in the evening
  definitions: definitions.yaml
  history: *mornings
  events:
    - {type: traffic, source: ring, time: "2026-01-12T18:00:00+01:00", speed: 30, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-12T18:05:00+01:00", speed: 30, intensity: 600}
    - {type: traffic, source: ring, time: "2026-01-12T18:10:00+01:00", speed: 30, intensity: 600}
  composites: []
