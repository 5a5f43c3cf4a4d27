kind: rule
name: probes-disagree
description: The probes of one room have been more than 2 °C apart for 20 minutes, so one of them is wrong.
type: temperature
per: [room]
filter: has(celsius)
# The window holds two rounds of readings at one every five minutes. A change of source in it means two probes.
when: changes(source over 12m) > 0 && max(celsius over 12m) - min(celsius over 12m) > 2
for: 20m      # longer than the window, so that a step which both probes see passes through it
clear: changes(source over 12m) > 0 && max(celsius over 12m) - min(celsius over 12m) < 1
message: "the probes in {room} read from {min(celsius over 12m)} to {max(celsius over 12m)} °C"
