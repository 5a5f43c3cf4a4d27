# Every site sends its reports to one exchange, and reads them all from a queue of its own.
# MQTT devices can publish to amq.topic, so the reports stay out of that one.
kind: sink
name: reports
rules: [meerkat.report]
whenRefused: wait
amqp: {url: "amqp://127.0.0.1:5672", exchange: amq.direct, routingKey: reports}
---
kind: input
name: reports
type: report
source: "{source}"
from: {amqp: {url: "amqp://127.0.0.1:5672", exchange: amq.direct, routingKey: reports}}
