package io.meerkat.engine.rule;

import io.meerkat.model.event.CompositeEvent;
import java.util.List;

/** What the rules must ask and tell in a site that is a shard, or the overview of some. */
public interface Sharding {
    /** It stands in for a site that has all its keys to itself. */
    Sharding NONE = new Sharding() {};

    /** Returns whether an expected key is watched even if it has never sent an event here. */
    default boolean watchesUnheardKeys() {
        return true;
    }

    /** Returns whether rules that match these types are given composite events here. */
    default boolean feedsComposites(List<String> types) {
        return true;
    }

    /** Notes that a rule has begun to track a key. */
    default void onTracked(Key key) {}

    /** Notes a composite event of a key. {@code routed} says whether routes may tell of it. */
    default void onFired(Key key, CompositeEvent composite, boolean routed) {}
}
