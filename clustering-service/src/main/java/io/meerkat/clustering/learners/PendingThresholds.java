package io.meerkat.clustering.learners;

import io.meerkat.learning.ThresholdVersion;
import io.meerkat.messages.LogRecord.Thresholds;
import java.util.List;

/** The threshold records that one model has yet to publish, and the versions that they carry. */
record PendingThresholds(List<Thresholds> records, List<ThresholdVersion> versions) {}
