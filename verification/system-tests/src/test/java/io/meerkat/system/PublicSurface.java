package io.meerkat.system;

import static io.meerkat.system.deployment.Site.each;
import static io.meerkat.system.deployment.Site.event;
import static io.meerkat.system.deployment.Site.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.service.testing.Response;
import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.OneProcess;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** What every service offers besides its job, and how it refuses. */
abstract class PublicSurface {
    private final Site site;
    private final Deployment deployment;

    PublicSurface(Site site) {
        this.site = site;
        this.deployment = site.deployment();
    }

    @ParameterizedTest
    @EnumSource
    void everyServiceHasProbesAndMetrics(Service service) {
        for (String probe : List.of("liveness", "readiness")) {
            assertThat(deployment
                            .get(service, "/actuator/health/" + probe)
                            .expect(200)
                            .json())
                    .containsEntry("status", "UP");
        }
        String definitions = (deployment instanceof OneProcess ? "site" : service) + ".definitions";
        assertThat(deployment.get(service, "/actuator/prometheus").expect(200).text())
                .contains("jvm_memory_used_bytes", "meerkat_follower_gaps_total{follower=\"" + definitions);
    }

    @ParameterizedTest
    @EnumSource
    void everyServiceServesSwaggerUi(Service service) {
        String page = deployment.get(service, "/swagger-ui.html").expect(302).header("Location");

        assertThat(deployment.get(service, page).expect(200).text()).contains("swagger-ui-bundle.js");
        deployment.get(service, "/swagger-ui/swagger-ui-bundle.js").expect(200);
    }

    @ParameterizedTest
    @EnumSource
    void theApiDescriptionListsTheRoutesOfItsOwnProcessAndNoOthers(Service service) {
        JsonNode description =
                json(deployment.get(service, "/v3/api-docs").expect(200).text());

        for (Service owner : Service.values()) {
            for (String resource : owner.resources()) {
                assertThat(description.required("paths").has("/api/v1/" + resource))
                        .as("the %s lists /%s", service, resource)
                        .isEqualTo(deployment.together(service, owner));
            }
        }
        assertThat(description.findValuesAsString("$ref"))
                .allSatisfy(reference -> assertThat(
                                description.at(reference.substring(1)).isObject())
                        .as("%s is defined", reference)
                        .isTrue());
    }

    /** A service's own jar must hold all the notes and schemas that its document needs. */
    @ParameterizedTest
    @EnumSource
    void eachServicesApiDescriptionIsTheCommittedOne(Service service) throws IOException {
        Path folder = Path.of(System.getProperty("meerkat.root"), "api");

        for (String file : List.of(service + ".json", "definitions.schema.json")) {
            String path = "/v3/api-docs/" + file.replace(service + ".json", service + "-api");
            assertThat(json(deployment.get(service, path).expect(200).text()))
                    .isEqualTo(json(Files.readString(folder.resolve(file))));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /inputs/bad  | {type: a, source: b, zone: Europe/Madird}   | zone
            /rules/bad   | {type: a, when: celsius >}                  | column
            /rules/bad   | {type: a, when: celsius > 8, cooldwon: 1m}  | cooldown
            /actions/bad | {http: {url: "ftp://127.0.0.1/pump"}}       | url
            /sinks/bad   | {http: {url: "http://127.0.0.1:1/"          | line
            /models/bad  | {type: a, features: [speed], every: often}  | every
            """)
    void aBadDefinitionIsRefusedByItsPlaceAndNotRegistered(String path, String body, String place) {
        assertThatProblem(site.request("PUT", path, body), 400, place);

        assertThatProblem(site.get(path), 404, "bad");
    }

    @Test
    void aBadChangeLeavesTheRuleInForce() {
        site.create("/rules/tank-low", "{type: tank, when: level < 10}");
        String before = site.get("/rules/tank-low").text();

        assertThatProblem(
                site.request("PUT", "/rules/tank-low", "{type: tank, when: level < 1, for: soon}"), 400, "for");
        site.post(event("tank", "roof", Map.of("level", 5)));
        site.settle();

        assertThat(site.get("/rules/tank-low").text()).isEqualTo(before);
        assertThat(each("state", site.composites("tank-low"))).containsExactly("raised");
    }

    @Test
    void oneBadEventRefusesItsWholeBatch() {
        site.create("/rules/pressed", "{pattern: [{name: press, type: button}]}");

        Response refusal =
                site.offer(List.of(event("button", "refused", Map.of()), event("meerkat.action", "forged", Map.of())));
        site.post(event("button", "accepted", Map.of()));
        site.settle();

        assertThatProblem(refusal, 400, "meerkat.");
        assertThat(each("key", site.composites("pressed"))).containsExactly("accepted");
    }

    @Test
    void nothingSoFarWasLoggedAsAnError() {
        assertThat(deployment.output().lines()).noneMatch(line -> line.contains(" ERROR "));
    }

    private static void assertThatProblem(Response response, int status, String place) {
        assertThat(response.expect(status).detail()).contains(place);
        assertThat(response.json()).containsEntry("status", (double) status).containsKey("title");
    }
}
