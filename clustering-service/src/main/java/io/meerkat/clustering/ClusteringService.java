package io.meerkat.clustering;

import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.service.MeerkatService;
import io.meerkat.service.definitions.DefinitionViews;
import org.springframework.context.annotation.Bean;

/** The paper's Adaptive Clustering: keeps samples, fits k-means, checks silhouettes and pushes thresholds. */
@MeerkatService
public class ClusteringService {
    @Bean
    Definitions clusteringDefinitions(DefinitionViews views) {
        return views.open("clustering", Kind.MODEL, Kind.INPUT);
    }
}
