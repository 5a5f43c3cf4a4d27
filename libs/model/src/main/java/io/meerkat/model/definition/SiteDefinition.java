package io.meerkat.model.definition;

import io.meerkat.model.BadInputException;
import io.meerkat.model.value.Node;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Says what time and day it is where the devices are. There is at most one.
 *
 * @param role null unless the site shares its devices with others
 */
public record SiteDefinition(
        String name,
        Map<String, @Nullable Object> document,
        SiteCalendar calendar,
        @Nullable Role role) implements Definition {
    /** The input through which a site with a role gets the others' reports. */
    public static final String REPORT_INPUT = "reports";

    /** A shard judges the readings of some keys, and the overview shows the alarms of all. */
    public enum Role {
        SHARD,
        OVERVIEW
    }

    @Override
    public Kind kind() {
        return Kind.SITE;
    }

    /** The refusal of a further site. Two would leave it open which one a rule goes by. */
    public BadInputException refusalOfAnother() {
        return new BadInputException(
                "name",
                "there can be only one site, and it is called '" + name + "'; change or delete that one. For devices"
                        + " in another time zone, give their inputs, schedules and models a zone of their own");
    }

    static SiteDefinition read(String name, Node root) {
        CommonProperties.allow(root, "zone", "holidays", "role");
        if (!root.get("zone").isPresent()) {
            throw root.get("zone").error("missing; expected a time zone like Europe/Madrid");
        }
        return new SiteDefinition(
                name,
                root.object(),
                new SiteCalendar(root.get("zone").zone(), Holidays.read(root.get("holidays")), true),
                root.get("role").ifPresent(node -> node.oneOf(Role.class)));
    }
}
