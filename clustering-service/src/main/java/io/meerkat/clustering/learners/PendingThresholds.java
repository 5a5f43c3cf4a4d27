package io.meerkat.clustering.learners;

import io.meerkat.learning.ThresholdVersion;
import io.meerkat.messages.LogRecord.Thresholds;
import java.util.List;

/** The records that one model owes the log, and the versions that they carry. */
record PendingThresholds(List<Thresholds> records, List<ThresholdVersion> versions) {}
