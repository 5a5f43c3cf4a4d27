kind: rule
name: sudden-jump
description: A reading is more than 5 °C from the one just before it, as when a probe falls out or its cable is damaged.
filter: has(celsius)      # so that prev(time) is the time of the last temperature
pattern:
  - name: jump
    type: temperature
    where: abs(celsius - prev(celsius)) > 5 && time - prev(time) <= 10m
cooldown: 30m             # a spike is two jumps, and a loose contact is many
emit: {change: "round(celsius - prev(celsius), 1)"}
message: "{source} went from {prev(celsius)} to {celsius} °C"
