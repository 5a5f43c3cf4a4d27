kind: rule
name: out-of-range
description: A chilled room has been outside 2 to 8 °C for a quarter of an hour.
type: temperature
# A DS18B20 probe sends -127 or 85 when it cannot measure. The silence check reports a probe that sends nothing else.
filter: celsius not in [-127, 85]
when: celsius < 2 || celsius > 8
for: 15m                                    # longer than a door is open for loading
clear: celsius >= 2.5 && celsius <= 7.5     # inside the range, so that a room on the limit gives one alarm
clearFor: 5m
remind: 1h
severity: critical
message: "{source} is at {celsius} °C; the range is 2 to 8"
