package io.meerkat.clustering;

import io.meerkat.model.definition.Kind;
import io.meerkat.support.MeerkatService;
import io.meerkat.support.definitions.DefinitionViews;
import io.meerkat.support.definitions.Definitions;
import org.springframework.context.annotation.Bean;

/** The paper's Adaptive Clustering: keeps samples, fits k-means, checks silhouettes and pushes thresholds. */
@MeerkatService
public class ClusteringService {
    @Bean
    Definitions clusteringDefinitions(DefinitionViews views) {
        return views.open("clustering", Kind.MODEL, Kind.INPUT);
    }
}
