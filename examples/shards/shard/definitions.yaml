{kind: site, name: depot, zone: Europe/London, role: shard}
---
# A device publishes to sensors/NAME by MQTT, or with the routing key sensors.NAME by AMQP.
# For a consistent-hash exchange, the input's routingKey is the shard's weight.
kind: input
name: readings
type: temperature
source: "{topic[1]}"
from: {amqp: {url: "amqp://127.0.0.1:5672", exchange: readings, routingKey: "1"}}
