# The shards judge the readings by these rules. The overview has them too, to show their alarms.
kind: table
name: assets
rows:
  - {source: f1, building: north}
  - {source: f2, building: north}
  - {source: f3, building: south}
---
kind: rule
name: freezer-warm
type: temperature
when: celsius > -15
clear: celsius < -17
message: "{source} is at {celsius}"
---
kind: rule
name: freezer-silent
type: temperature
silentFor: 15m
expect: {table: assets}
message: "{source} is silent"
