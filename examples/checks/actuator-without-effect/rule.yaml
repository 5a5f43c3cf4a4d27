kind: rule
name: pump-without-flow
description: A pump has been on for three minutes and its line has no flow, so it is dry, blocked or broken.
type: pump
per: [line]       # the relay and the meter are two devices, and both name their line
# Many meters send nothing while nothing flows, so no reading for two minutes counts as no flow.
# That includes time in which Meerkat was down. If your meter always reports, drop default() and watch it for silence.
when: running && default(latest("flow", 2m).litresPerMinute, 0) < 5
for: 3m           # time to prime
severity: critical
message: 'line {line} has {default(latest("flow", 2m).litresPerMinute, 0)} litres a minute'
