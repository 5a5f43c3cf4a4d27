# In Zigbee2MQTT's configuration.yaml, set `advanced: {last_seen: ISO_8601}`. When it starts, it publishes each device's
# cached state again, and only a repeated last_seen shows that this is no sign of life. A message without one takes the
# time of its arrival. If you cannot have last_seen, set `advanced: {cache_state_send_on_startup: false}`.
# A device's name may hold spaces and slashes.
kind: input
name: zigbee2mqtt
from: {mqtt: {url: "tcp://127.0.0.1:1883", topic: "zigbee2mqtt/#"}}
# What the bridge or a controller says of a device is no sign of life from it.
# NAME/action repeats the field action of the device's state, and is no device of its own.
exceptTopics:
  - "zigbee2mqtt/bridge/#"
  - "zigbee2mqtt/#/availability"
  - "zigbee2mqtt/#/set/#"
  - "zigbee2mqtt/#/get/#"
  - "zigbee2mqtt/+/#/action"
type: zigbee
source: "{topic[1:]}"
time: "{last_seen}"
