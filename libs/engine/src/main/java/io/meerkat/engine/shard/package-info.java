/**
 * What lets several sites share the keys of one, when a broker decides which of them gets a key's events.
 *
 * <p>No site knows how the broker divides the keys. They tell each other what they hear, in {@link Report}s, which leave as
 * composite events and come back in through an input. So they are in each site's log, and the engine stays a function of that.
 *
 * <p>Start with {@link Shard}, which claims the keys that it hears and gives up those that another has heard since. The
 * {@link Overview} mirrors the shards' alarms, and watches the keys that none of them does. {@link SiteRoles} puts one of the
 * two in force, as the site's definition says.
 */
@NullMarked
package io.meerkat.engine.shard;

import org.jspecify.annotations.NullMarked;
