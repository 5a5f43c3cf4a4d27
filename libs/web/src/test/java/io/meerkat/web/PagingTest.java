package io.meerkat.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class PagingTest {
    @Property(seed = "1", tries = 200)
    void followingTheCursorsGivesEveryItemOnceAndInOrder(
            @ForAll Set<String> keys, @ForAll @IntRange(min = 1, max = 5) int limit) {
        List<String> seen = new ArrayList<>();
        String cursor = null;
        do {
            Page<String> page = Paging.parse(String.valueOf(limit), cursor).slice(keys, key -> key);
            seen.addAll(page.items());
            cursor = page.next();
        } while (cursor != null);

        assertThat(seen).isEqualTo(keys.stream().sorted().toList());
    }

    @Property(seed = "2", tries = 500)
    void anyOtherTextIsRefusedByName(@ForAll String limit, @ForAll String cursor) {
        try {
            assertThat(Paging.parse(limit, null).limit()).isBetween(1, 1000);
        } catch (BadInputException e) {
            assertThat(e.problem().field()).isEqualTo("limit");
        }
        try {
            assertThat(Paging.parse(null, cursor).afterNumber(7)).isEqualTo(7);
        } catch (BadInputException e) {
            assertThat(e.problem().field()).isEqualTo("cursor");
        }
    }
}
