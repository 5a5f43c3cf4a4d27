kind: rule
name: stuck-value
description: A probe keeps reporting, but has sent the very same value for three hours.
type: temperature
filter: has(celsius)
# The count ends the hold when the probe stops reporting, which is silence and not a stuck value.
# Keep its window longer than the time between two readings.
when: celsius == prev(celsius) && count(celsius over 1h) > 0
for: 3h
clear: celsius != prev(celsius)
message: "{source} reads {celsius} °C"
