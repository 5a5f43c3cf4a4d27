kind: input
name: logger
type: temperature
source: "{room}"
time: "{time}"
zone: Europe/London
---
kind: rule
name: too-warm
type: temperature
when: celsius > 8
for: 20m              # waits out an open door
clear: celsius < 6
message: "{source} is at {celsius}"
