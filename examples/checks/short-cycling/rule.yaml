kind: rule
name: short-cycling
description: A compressor has started four times in half an hour, which wears it out.
type: compressor
filter: has(running)
# A start is "on" after "off", so a device that repeats its state is not counted again.
when: count(running && !prev(running) over 30m) >= 4
clear: count(running && !prev(running) over 30m) <= 1
message: "starts of {source} in the last 30 minutes: {count(running && !prev(running) over 30m)}"
