kind: rule
name: warming
description: A room is warming by more than 2 °C an hour, and may still be in range.
type: temperature
# slope is per second. The count keeps two or three readings from passing for a trend.
when: slope(celsius over 1h) * 1h > 2 && count(celsius over 1h) >= 4
for: 20m
clear: slope(celsius over 1h) * 1h < 0.5
emit: {perHour: "round(slope(celsius over 1h) * 1h, 1)"}
message: "{source} is at {celsius} °C and changes by {round(slope(celsius over 1h) * 1h, 1)} °C an hour"
