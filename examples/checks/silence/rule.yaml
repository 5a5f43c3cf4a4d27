kind: rule
name: sensor-silent
description: A probe has sent no usable temperature for 16 minutes, which is three missed reports at one every five.
type: temperature
filter: celsius not in [-127, 85]     # error values, nulls and battery reports are no sign of a working probe
silentFor: 16m
expect: [room-1, room-2]              # list your probes, so that one that never starts is reported too
remind: 6h
message: "the last temperature from {source} is {celsius}"
