# The image of any one service, or of standalone. docker/build-images lays out the context.
# With no RUN step, any machine can build it for any architecture, without an emulator.
ARG BASE=eclipse-temurin:25-jre-noble
FROM ${BASE}

COPY --chown=10001:10001 data /data
# The libraries that all six images have, so that a Pi stores them once.
COPY shared /app
COPY config /app/config

# What the producer, the forwarder and standalone also have in common, which is mostly Hibernate.
ARG JPA=no-jpa
COPY ${JPA} /app

ARG NAME
COPY ${NAME}/dependencies /app
COPY ${NAME}/application /app
LABEL org.opencontainers.image.title="Meerkat ${NAME}" org.opencontainers.image.licenses="Apache-2.0"

# JDK_JAVA_OPTIONS overrides any of these. One malloc arena for each core would waste tens of MiB.
# With less metaspace, loading the classes would set off full collections, each of which enlarges the heap.
ENV JAVA_TOOL_OPTIONS="-Xms64m -Xmx160m -XX:MinHeapFreeRatio=25 -XX:MetaspaceSize=128m -Xss512k -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:+UseCompactObjectHeaders -XX:MaxDirectMemorySize=48m -XX:TrimNativeHeapInterval=5000 -XX:-UsePerfData -XX:+ExitOnOutOfMemoryError" \
    MALLOC_ARENA_MAX=2

# A number, since Kubernetes cannot tell whether a name is root. Only /data and /tmp are written.
USER 10001:10001
WORKDIR /app
EXPOSE 8080
ENTRYPOINT ["java", "-jar", "app.jar"]
