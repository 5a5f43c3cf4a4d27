package io.meerkat.replication.backup;

import io.meerkat.bus.Topic;
import io.meerkat.replication.definitions.Definitions;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The state of one follower, which reads that topic. */
record BackupPart(String name, Topic topic) {

    /** The definitions of a process that runs all the services. They stand in for those of each service. */
    static final BackupPart SITE_DEFINITIONS = definitionsOf(Definitions.ALL_SERVICES);

    static final List<String> SERVICES = List.of("receiver", "decider", "producer", "forwarder", "clustering");

    private static final List<BackupPart> STATES = List.of(
            new BackupPart("decider.engine", Topic.LOG),
            new BackupPart("producer.signals", Topic.SIGNALS),
            new BackupPart("forwarder.composites", Topic.COMPOSITES),
            new BackupPart("clustering.learners", Topic.LOG));

    /**
     * The parts in the order in which they are copied. A sender keeps what it has not yet put in a stream, and its reader is
     * copied later and at that stream's end, so nothing falls between the two. What both have is a repeat like any other.
     * The learners and the definitions come after the engine because they tell it again what they know, when they meet a new log.
     */
    static List<BackupPart> allBut(Set<String> without, boolean oneProcess) {
        Stream<BackupPart> definitions =
                oneProcess ? Stream.of(SITE_DEFINITIONS) : SERVICES.stream().map(BackupPart::definitionsOf);
        return Stream.concat(STATES.stream(), definitions)
                .filter(part -> !without.contains(part.service()))
                .toList();
    }

    /** Which of a backup's parts hold the state of a follower, earliest first. Only definitions can be in several. */
    static List<String> holding(String follower, Collection<String> parts) {
        if (parts.contains(follower)) {
            return List.of(follower);
        }
        if (!follower.endsWith(Definitions.FOLLOWER_SUFFIX)) {
            return List.of();
        }
        String wanted =
                follower.equals(SITE_DEFINITIONS.name()) ? Definitions.FOLLOWER_SUFFIX : SITE_DEFINITIONS.name();
        return parts.stream().filter(part -> part.endsWith(wanted)).toList();
    }

    static String serviceOf(String name) {
        return name.replaceFirst("\\..*", "");
    }

    String service() {
        return serviceOf(name);
    }

    private static BackupPart definitionsOf(String service) {
        return new BackupPart(service + Definitions.FOLLOWER_SUFFIX, Topic.LOG);
    }
}
