package io.meerkat.decider.cluster;

import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Publisher;
import io.meerkat.service.settings.Settings;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.ArrayList;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ClusterController {
    private final Replica replica;
    private final Settings settings;
    private final Publisher publisher;

    ClusterController(Replica replica, Settings settings, Publisher publisher) {
        this.replica = replica;
        this.settings = settings;
        this.publisher = publisher;
    }

    /**
     * Show every service's replicas. It is what this decider last heard, at most half a second old. {@code problems}
     * is empty when all is well.
     */
    @ApiResponse(responseCode = "200", description = "The replicas, with their lag, digests and leases.")
    @GetMapping("/api/v1/cluster")
    Cluster getCluster() {
        List<Replica.Sighting> all = new ArrayList<>(replica.sightings());
        all.add(new Replica.Sighting(replica.self(), 0));
        return Cluster.of(settings.site(), all, publisher.outage());
    }
}
