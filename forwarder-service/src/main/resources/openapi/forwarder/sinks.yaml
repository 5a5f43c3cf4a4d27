tag: sinks
kind: sink
parameters:
  name: {description: The sink's name., example: archive}

routes:
  PUT /sinks/{name}:
    description: |
      From its registration on, a sink gets each composite event in order and at least once, by HTTP, MQTT, AMQP, Kafka or JDBC. The body may
      leave out `kind` and `name`.

      The example writes rows to an H2 file in the data folder.
    requestBody:
      content:
        application/yaml:
          examples:
            jdbc:
              summary: A table in a file
              value: |
                rules: [freezer-warm]
                jdbc: {url: "jdbc:h2:./archive", table: alarms}
  POST /sinks:
    description: |
      As `PUT`, but the name is in the body. A sink that is changed keeps its position.

      The example points `archive` at a URL that answers 404, so that **deliveries** has a failing sink to show. From its first
      failure until it is deleted, the site's health names it.
    requestBody:
      content:
        application/yaml:
          examples:
            http:
              summary: A webhook that is not there
              value: |
                name: archive
                rules: [freezer-warm]
                http: {url: "http://127.0.0.1:8080/archive"}
  DELETE /sinks/{name}:
    description: Its backlog and its dead letters are discarded.

schemas:
  RegisteredSink:
    examples: [{kind: sink, name: archive, rules: [freezer-warm], jdbc: {url: 'jdbc:h2:./archive'}, version: 1}]
