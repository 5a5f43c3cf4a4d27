package io.meerkat.service.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import io.meerkat.sample.barn.BarnService;
import io.meerkat.sample.field.FieldService;
import io.meerkat.service.testing.RunningService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DefinitionMergeTest {
    private static final String RULE = "/api/v1/rules/dry";

    @TempDir
    Path folder;

    private static String below(int level) {
        return "{\"type\": \"water\", \"when\": \"level < " + level + "\"}";
    }

    /** Leaves the field's definitions at an early place in the log, and the barn's after three changes. */
    private void storeTwoSetsFromDifferentPlaces() {
        RunningService.start(folder, FieldService.class).close();
        try (var barn = RunningService.start(folder, BarnService.class)) {
            barn.put(RULE, below(1)).expect(201);
            barn.put(RULE, below(1)).expect(200);
            barn.put(RULE, below(2)).expect(200);
        }
    }

    private void assertMergedWithNoChangeAppliedTwice() {
        try (var both = RunningService.start(folder, BarnService.class, FieldService.class)) {
            assertThat(both.bean(Followers.class).all())
                    .map(Follower::name)
                    .containsExactlyInAnyOrder("site.definitions", "barn.tallies");
            assertThat(both.get(RULE + "/versions").items()).hasSize(2);

            both.put(RULE, below(3)).expect(200);
            both.restart();
            assertThat(both.get(RULE + "/versions").items()).hasSize(3);
        }
        assertThat(folder.resolve("data/definitions/site")).exists();
        assertThat(folder.resolve("data/definitions/barn")).doesNotExist();
    }

    @Test
    void theSetsOfSeveralServicesBecomeOne() {
        storeTwoSetsFromDifferentPlaces();

        assertMergedWithNoChangeAppliedTwice();
    }

    @Test
    void theirCopiesAreMergedIfTheDatabaseIsLost() throws IOException {
        storeTwoSetsFromDifferentPlaces();
        try (Stream<Path> files = Files.walk(folder)) {
            List<Path> database =
                    files.filter(file -> file.toString().endsWith(".mv.db")).toList();
            assertThat(database).hasSize(1);
            Files.delete(database.get(0));
        }

        assertMergedWithNoChangeAppliedTwice();
    }
}
