# RabbitMQ, the five services with three deciders, and one front door. See docs/deploy.md.
name: meerkat

x-confined: &confined
  restart: unless-stopped
  read_only: true
  # Kafka's codecs unpack their libraries there, and large documents wait there while they are read.
  tmpfs: ["/tmp:size=64m,mode=1777,exec"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 60s
  logging: {driver: local}

x-environment: &environment
  SPRING_PROFILES_ACTIVE: front-door
  SPRING_RABBITMQ_ADDRESSES: rabbitmq:5672
  SPRING_RABBITMQ_USERNAME: meerkat
  MEERKAT_RETENTION: 512MB
  MEERKAT_LIMITS_REQUESTSIZE: 4MB
  MEERKAT_LIMITS_REQUESTMEMORY: 44MB
  JDK_JAVA_OPTIONS: -Xmx160m

# Every event passes through the receiver and the deciders, which repays the optimising compiler. It inlines less, to save memory.
x-optimised: &optimised
  <<: *environment
  JDK_JAVA_OPTIONS: -Xmx160m -XX:TieredStopAtLevel=4 -XX:MaxInlineLevel=6 -XX:InlineSmallCode=1000 -XX:FreqInlineSize=150

x-service: &service
  <<: *confined
  pull_policy: never
  env_file: secrets/meerkat.env
  networks: [default, broker]
  depends_on: [rabbitmq]
  mem_limit: 400m
  healthcheck:
    # The base image has no curl.
    test:
      - CMD
      - bash
      - -c
      - >-
        exec 3<>/dev/tcp/127.0.0.1/8080 && printf 'GET /actuator/health/readiness HTTP/1.0\r\n\r\n' >&3 &&
        read -r _ status _ <&3 && [ "$$status" = 200 ]
    interval: 10s
    timeout: 5s
    start_period: 10m

x-decider: &decider
  <<: *service
  image: localhost/meerkat/decider:0.2.0

services:
  front-door:
    <<: *confined
    image: traefik:v3.7
    user: "65532:65532"
    # Routes come from a file, so that it needs no access to Docker's socket.
    command:
      - --entryPoints.web.address=:8000
      - --entryPoints.web.transport.respondingTimeouts.readTimeout=10m
      - --serversTransport.forwardingTimeouts.dialTimeout=2s
      - --serversTransport.forwardingTimeouts.idleConnTimeout=15s
      - --providers.file.filename=/etc/traefik/routes.yaml
      - --global.checkNewVersion=false
    ports: ["${MEERKAT_LISTEN:-127.0.0.1:8080}:8000"]
    volumes: ["./routes.yaml:/etc/traefik/routes.yaml:ro"]

  rabbitmq:
    <<: *confined
    image: rabbitmq:4.2.5
    # Its data folder is named after the host.
    hostname: rabbitmq
    user: "999:999"
    env_file: secrets/broker.env
    environment:
      RABBITMQ_DEFAULT_USER: meerkat
    networks: [broker]
    mem_limit: 448m
    volumes:
      - ../k8s/parts/broker/rabbitmq.conf:/etc/rabbitmq/conf.d/30-meerkat.conf:ro
      - rabbitmq:/var/lib/rabbitmq

  receiver:
    <<: *service
    image: localhost/meerkat/receiver:0.2.0
    environment: {<<: *optimised, MEERKAT_NAME: receiver}
    volumes: ["receiver:/data"]

  decider-1:
    <<: *decider
    environment: {<<: *optimised, MEERKAT_NAME: decider-1}
    volumes: ["decider-1:/data"]

  decider-2:
    <<: *decider
    environment: {<<: *optimised, MEERKAT_NAME: decider-2}
    volumes: ["decider-2:/data"]

  decider-3:
    <<: *decider
    environment: {<<: *optimised, MEERKAT_NAME: decider-3}
    volumes: ["decider-3:/data"]

  producer:
    <<: *service
    image: localhost/meerkat/producer:0.2.0
    environment: {<<: *environment, MEERKAT_NAME: producer}
    volumes: ["producer:/data"]

  forwarder:
    <<: *service
    image: localhost/meerkat/forwarder:0.2.0
    environment: {<<: *environment, MEERKAT_NAME: forwarder}
    volumes: ["forwarder:/data"]

  clustering:
    <<: *service
    image: localhost/meerkat/clustering:0.2.0
    environment: {<<: *environment, MEERKAT_NAME: clustering}
    volumes: ["clustering:/data"]

networks:
  broker: {internal: true}

volumes:
  rabbitmq:
  receiver:
  decider-1:
  decider-2:
  decider-3:
  producer:
  forwarder:
  clustering:
