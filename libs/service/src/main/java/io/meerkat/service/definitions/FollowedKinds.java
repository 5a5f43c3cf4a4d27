package io.meerkat.service.definitions;

import io.meerkat.model.definition.Kind;
import java.util.Set;

/**
 * The kinds of definition that a service needs. Each service declares one as a static bean, and can then inject the
 * process's {@link io.meerkat.replication.definitions.Definitions}.
 */
public record FollowedKinds(String service, Set<Kind> kinds) {
    public static FollowedKinds of(String service, Kind... kinds) {
        return new FollowedKinds(service, Set.of(kinds));
    }
}
