package io.meerkat.service.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Bookmark;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.DefinitionStore;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import io.meerkat.sample.barn.BarnService;
import io.meerkat.sample.field.FieldService;
import io.meerkat.service.database.Bookmarks;
import io.meerkat.service.database.Database;
import io.meerkat.service.database.Tables;
import io.meerkat.service.testing.RunningService;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;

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

    private static StoredDefinitions stored(RunningService process, String service, Kind... kinds) {
        return new StoredDefinitions(
                FollowedKinds.of(service, kinds),
                process.bean(Database.class),
                process.bean(Bookmarks.class),
                process.bean(JdbcClient.class),
                process.bean(Tables.class));
    }

    private static Bookmark at(int offset) {
        String trail = String.join(",", Collections.nCopies(8, "1.1.1@0"));
        return new Bookmark("1 1 " + offset + " -1 1 0 " + trail + " 1.1.1");
    }

    private static Registered rule(String name, int version) {
        Definition rule =
                Definition.parse(Map.of("kind", "rule", "name", name, "type", "water", "when", "level < " + version));
        return new Registered(rule, version, "revision-" + version, "revision-1");
    }

    private static List<String> rulesOf(StoredDefinitions store) {
        return store.inForce().stream()
                .map(entry -> entry.definition().name() + " " + entry.version())
                .toList();
    }

    @Test
    void aFurtherSetThatLacksOldDefinitionsDoesNotLoseThem() throws IOException {
        try (var process = RunningService.start(folder, FieldService.class)) {
            StoredDefinitions early = stored(process, "early", Kind.RULE);
            List.of("old", "changed", "deleted").forEach(name -> early.put(rule(name, 1), at(10)));
            StoredDefinitions late = stored(process, "late", Kind.RULE);
            late.put(rule("changed", 2), at(18));
            late.put(rule("new", 1), at(19));
            late.delete(new DefinitionStore.Deletion(Kind.RULE, "deleted", "revision-2"), at(20));
            var parts = new ByteArrayOutputStream();
            early.writeTo(parts, () -> {});
            new DataOutputStream(parts).writeUTF(late.reader());
            new DataOutputStream(parts).writeUTF(late.bookmark().text());
            late.writeTo(parts, () -> {});

            StoredDefinitions site = stored(process, "site", Kind.values());
            site.replaceFrom(new ByteArrayInputStream(parts.toByteArray()), at(10));

            assertThat(rulesOf(site)).containsExactly("changed 2", "new 1", "old 1");
            assertThat(site.deletions())
                    .extracting(DefinitionStore.Deletion::name)
                    .containsExactly("deleted");
            assertThat(site.bookmark()).isEqualTo(at(10));
        }
    }

    @Test
    void aServiceTakesOnlyItsOwnKindsFromTheSetOfAWholeSite() throws IOException {
        try (var process = RunningService.start(folder, FieldService.class)) {
            StoredDefinitions site = stored(process, "site", Kind.values());
            site.put(rule("dry", 1), at(9));
            site.put(rule("dry", 2), at(10));
            var part = new ByteArrayOutputStream();
            site.writeTo(part, () -> {});

            StoredDefinitions decider = stored(process, "decider", Kind.RULE, Kind.MODEL);
            decider.replaceFrom(new ByteArrayInputStream(part.toByteArray()), at(10));
            assertThat(decider.versions(Kind.RULE, "dry", Integer.MAX_VALUE, 5)).hasSize(2);
            assertThat(decider.bookmark()).isEqualTo(at(10));

            StoredDefinitions receiver = stored(process, "receiver", Kind.INPUT);
            receiver.replaceFrom(new ByteArrayInputStream(part.toByteArray()), at(10));
            assertThat(receiver.inForce()).isEmpty();
        }
    }
}
