package io.meerkat.engine.shard;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.engine.alarm.Handover;
import io.meerkat.model.definition.SiteDefinition;
import io.meerkat.model.event.CompositeEvent;
import java.util.List;
import java.util.Objects;

/**
 * What one site tells all the others. Keys are given as {@link Key#id} gives them.
 *
 * @param sender the same at all of a site's replicas, and at no other site
 * @param rollCall from the overview, the roll call that it wants answered; from a shard, the last that it has answered
 * @param sentAt by the sender's clock
 * @param leaving whether it is the last report of a site that has given up its role
 * @param takenOver the alarms that the shard has taken over
 * @param handovers the alarms that need a new holder
 * @param commands operators' commands for the shards, as {@link Wire} encodes them
 * @param mutes the mutes in force at the overview, likewise, for a shard that has missed them
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
record Report(
        String sender,
        SiteDefinition.Role role,
        String rollCall,
        long sentAt,
        boolean leaving,
        List<Claims> claims,
        List<Handover> takenOver,
        List<Fired> fired,
        List<Handover> handovers,
        List<String> commands,
        List<String> mutes) {

    /**
     * Keys that these rules of one partition track at the sender.
     *
     * @param heardAt for each key, when its last event was received there
     */
    record Claims(List<String> rules, List<String> keys, List<Long> heardAt) {}

    /**
     * A composite event of a key.
     *
     * @param routed whether routes may tell of it
     * @param standing whether it is an earlier raise, told again for a roll call
     */
    record Fired(String key, CompositeEvent event, boolean routed, boolean standing) {}

    /** What is empty is left out of the JSON. */
    Report {
        requireNonNull(sender);
        requireNonNull(role);
        rollCall = Objects.requireNonNullElse(rollCall, "");
        claims = Objects.requireNonNullElse(claims, List.of());
        takenOver = Objects.requireNonNullElse(takenOver, List.of());
        fired = Objects.requireNonNullElse(fired, List.of());
        handovers = Objects.requireNonNullElse(handovers, List.of());
        commands = Objects.requireNonNullElse(commands, List.of());
        mutes = Objects.requireNonNullElse(mutes, List.of());
    }
}
