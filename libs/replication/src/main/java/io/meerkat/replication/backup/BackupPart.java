package io.meerkat.replication.backup;

import io.meerkat.bus.Topic;
import java.util.List;

/** The state of one follower, which reads that topic. */
record BackupPart(String name, Topic topic) {
    /**
     * In the order in which they are copied. A sender keeps what it has not yet put in a stream, and its reader is copied
     * later and at that stream's end, so nothing falls between the two; what both have is a repeat like any other. The
     * learners and the views follow the engine because they tell it again what they know, when they meet a new log.
     */
    static final List<BackupPart> ALL = List.of(
            new BackupPart("decider.engine", Topic.LOG),
            new BackupPart("producer.signals", Topic.SIGNALS),
            new BackupPart("forwarder.composites", Topic.COMPOSITES),
            new BackupPart("clustering.learners", Topic.LOG),
            new BackupPart("receiver.definitions", Topic.LOG),
            new BackupPart("decider.definitions", Topic.LOG),
            new BackupPart("producer.definitions", Topic.LOG),
            new BackupPart("forwarder.definitions", Topic.LOG),
            new BackupPart("clustering.definitions", Topic.LOG));

    static String serviceOf(String name) {
        return name.replaceFirst("\\..*", "");
    }

    String service() {
        return serviceOf(name);
    }
}
