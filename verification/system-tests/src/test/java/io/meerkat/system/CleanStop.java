package io.meerkat.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The only producer is stopped with SIGTERM while a pump is on. */
abstract class CleanStop {
    private final Site site;

    CleanStop(Site site) {
        this.site = site;
    }

    @Test
    void thePumpIsSwitchedOffBeforeItExitsAndALockoutGoesOn() {
        site.deployment().start(Deployment.OFTEN);
        for (String name : List.of("soak", "lockout")) {
            site.create(
                    "/actions/" + name,
                    "{steps: [{http: {url: '%s'}}, {wait: 1h}], finally: [{http: {url: '%s'}}], interruptible: %s}"
                            .formatted(
                                    site.target().url("/" + name + "/begin/"),
                                    site.target().url("/" + name + "/end/"),
                                    name.equals("soak")));
            site.create("/rules/" + name, "{pattern: [{name: it, type: stopping}], actions: [%s]}".formatted(name));
        }
        site.post(Site.event("stopping", "shelf", Map.of()));
        site.await(1, () -> site.calls("/soak/begin"));
        site.await(1, () -> site.calls("/lockout/begin"));

        site.deployment().first(Service.PRODUCER).terminate();

        assertThat(site.calls("/soak/end")).hasSize(1);
        assertThat(site.calls("/lockout/end")).isEmpty();
        site.deployment().start(Deployment.OFTEN);
        assertThat(site.await(1, () -> site.list("/executions?rule=soak&status=cancelled"))
                        .get(0)
                        .required("reason")
                        .asString())
                .contains("stopped");
        assertThat(site.list("/executions?rule=lockout&status=running")).hasSize(1);
        assertThat(site.calls("/soak")).hasSize(2);
    }
}
