package io.meerkat.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestsIT {
    @BeforeAll
    static void tools() {
        Tools.require("the checks of selectors, ports, probes and secrets", "kustomize");
    }

    @ParameterizedTest
    @ValueSource(strings = {"three-pis", "three-pis-broker-elsewhere", "one-pi", "shards"})
    void everythingThatIsNamedExistsAndFits(String overlay) {
        assertThat(Wiring.faultsOf(Manifests.of(overlay))).isEmpty();
    }

    /** Changes the first place that the pattern matches. */
    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', textBlock = """
            meerkat/decider: "true"                   | meerkat/decider: "yes"   | decider: the Service selects no pod
            meerkat/decider: "true"                   | meerkat/producer: "true" | decider: the Service selects localhost/meerkat/producer
            targetPort: http                          | targetPort: web          | the Service's target is no port
            (service:\\s+name:) receiver              | $1 reciever              | the Ingress names no port of a Service
            containerPort: 8080                       | containerPort: 8081      | the image listens on another port
            health/readiness                          | health/ready             | its readinessProbe does not ask
            (health/liveness\\s+port:) http           | $1 web                   | its livenessProbe does not ask
            (secretRef:\\s+name:) meerkat-\\w+        | $1 tokens                | there is no Secret tokens
            (configMap:\\s+name:) rabbitmq-\\w+       | $1 other                 | there is no ConfigMap other
            MEERKAT_SECURITY_ADMINTOKEN               | ADMINTOKEN               | it lacks a token
            SPRING_RABBITMQ_USERNAME: meerkat         | SPRING_RABBITMQ_USERNAME: guest | would not let it log in
            ,rabbitmq-2[\\w.]+:5672                   | ''                       | it is not given every broker node
            rabbit@rabbitmq-2                         | rabbit@rabbitmq-3        | its peers are not its pods
            rabbit@\\$\\(POD\\).rabbitmq              | rabbit@\\$(POD).broker   | could not find it by its name
            (?s)(meerkat/receiver:0.*?mountPath:) /data | $1 /spool              | receiver: /data does not outlive the pod
            mountPath: /tmp                           | mountPath: /scratch      | it has no /tmp
            (labelSelector:\\s+matchLabels:\\s+meerkat/decider:) "true" | $1 "no" | decider: two replicas could share a Pi
            maxUnavailable: 1                         | maxUnavailable: 2        | no disruption budget
            name: MEERKAT_NAME                        | name: POD_NAME           | it is not named after its pod
            preStop:                                  | postStart:               | it stops without draining
            meerkat/decider:0[\\d.]+                  | meerkat/decider:latest   | does not make
            app.kubernetes.io/name: traefik           | app: traefik             | no policy admits Traefik
            - port: amqp                              | - port: amqps            | no policy admits it to the broker
            publishNotReadyAddresses: true            | publishNotReadyAddresses: false | before they are ready
            """)
    void aMistakeIsFound(String pattern, String replacement, String fault) {
        var mistaken = new Manifests(Manifests.of("three-pis").text().replaceFirst(pattern, replacement));

        assertThat(Wiring.faultsOf(mistaken))
                .anySatisfy(found -> assertThat(found).contains(fault));
    }

    @Test
    void withoutSecretsOfItsOwnASiteCannotBeRendered() {
        Path folder = Work.emptyFolder("no-secrets");
        Path shipped = Work.shipped().resolve("k8s");
        Work.files(shipped).stream()
                .filter(file -> !file.toString().endsWith(".env"))
                .forEach(file -> Work.write(folder.resolve(shipped.relativize(file)), Work.read(file)));

        Work.Result result = Work.attempt(Map.of(), List.of(Tools.path("kustomize"), "build", folder + "/one-pi"));

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains("meerkat.env");
    }
}
