package io.meerkat.connectors.core;

import io.meerkat.host.Host;
import io.meerkat.model.definition.SubscriptionDefinition;
import java.util.List;

/**
 * What a {@link Feed} of any protocol is made from, besides its source.
 *
 * @param name what the server knows the input by. It is the same at every receiver.
 * @param earlierSources the sources of the input's versions, which may have left filters or bindings at the server
 * @param wake asks for the feed's next step, and may be run from any thread
 */
public record FeedContext(
        String name, List<SubscriptionDefinition> earlierSources, Network network, Host host, Runnable wake) {}
