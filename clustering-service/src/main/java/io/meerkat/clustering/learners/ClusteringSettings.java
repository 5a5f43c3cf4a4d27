package io.meerkat.clustering.learners;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The properties under {@code meerkat.clustering}.
 *
 * @param saveEvery how often samples and fits are written to disk; after a crash, the rest is read again from the log
 */
@ConfigurationProperties("meerkat.clustering")
record ClusteringSettings(@DefaultValue("1m") Duration saveEvery) {}
