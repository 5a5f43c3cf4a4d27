# For machine_temperature_system_failure.csv of the Numenta Anomaly Benchmark.
# docs/real-data.md says how the numbers were chosen, and what these rules find and miss.
kind: input
name: machine-csv
type: machine
source: machine-1
time: "{timestamp}"
fields: {temperature: value}
---
kind: rule
name: machine-cold
type: machine
when: temperature < 50
for: 15m
clear: temperature > 60
clearFor: 1h
message: "{source} is at {round(temperature, 1)}"
---
kind: rule
name: machine-hot
type: machine
when: temperature > 100
for: 15m
clear: temperature < 90
clearFor: 1h
message: "{source} is at {round(temperature, 1)}"
---
kind: rule
name: machine-jump
pattern:
  - {name: jump, type: machine, where: abs(temperature - prev(temperature)) > 10}
cooldown: 1h
message: "{source} went from {round(prev(temperature), 1)} to {round(temperature, 1)}"
