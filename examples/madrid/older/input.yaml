# Older files name the sensor in the column idelem.
kind: input
name: m30-older
type: m30-traffic
source: "{idelem}"
time: "{fecha}"
zone: Europe/Madrid
fields: {intensity: intensidad, speed: vmed}
valid: {intensity: {min: 0}, speed: {min: 0}}
