package io.meerkat.forwarder.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Bookmark;
import io.meerkat.messages.AuditEntry;
import io.meerkat.messages.AuditEntry.Phase;
import io.meerkat.messages.Message;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Json;
import io.meerkat.service.database.Tables;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

/** The alarm history and the audit list, in H2. */
class RecordsTest {
    private static final ExcursionStore.Filter ALL =
            new ExcursionStore.Filter(null, null, Long.MIN_VALUE, Long.MAX_VALUE);
    private static final AuditStore.Filter EVERY = new AuditStore.Filter(null, null, null, 0, Long.MAX_VALUE);

    private static ConfigurableApplicationContext context;
    private static ForwarderStore store;
    private static ExcursionStore excursions;
    private static AuditStore audit;
    private static byte[] empty;

    private int rows;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        context = StoreContext.start(folder);
        store = context.getBean(ForwarderStore.class);
        excursions = context.getBean(ExcursionStore.class);
        audit = context.getBean(AuditStore.class);
        empty = copy();
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    @BeforeEach
    void clear() throws IOException {
        restore(empty);
    }

    @Test
    void whatWasRecordedBeforeTheClockWasSetIsNotTakenForOld() {
        long oldest = 1_800_000_000_000L - 400 * 86_400_000L;
        alarm("warm", "unset", 10, 20L, 60_000);
        alarm("warm", "old", oldest - 9, oldest - 5, oldest - 5);
        store.audit(entry("60000", "mute-rule", "rules/warm", Phase.DONE));
        store.audit(entry("" + (oldest - 5), "mute-rule", "rules/old", Phase.DONE));

        prune(oldest, 99);
        audit.prune(oldest, 99);

        assertThat(read(ALL)).containsExactly("unset 10-20");
        assertThat(audit.read(EVERY, null, true, 9)).map(AuditEntry::target).containsExactly("rules/warm");
    }

    @Test
    void anExcursionKeepsItsLengthWhenTheClockIsSet() {
        long today = 1_800_000_000_000L;
        Map<String, List<Long>> raisedAndCleared = Map.of(
                "set", List.of(60_000L, today + 600_000),
                "unset", List.of(today, 700_000L),
                "back", List.of(today + 3_600_000, today + 600_000));
        raisedAndCleared.forEach((key, times) -> {
            append("warm", key, "RAISED", times.get(0), today);
            Message.Composite match = StoreContract.at(++rows, "warm", key);
            var json = Json.MAPPER.valueToTree(match.event()).asObject();
            json.put("state", "CLEARED").put("alarmId", key).put("time", times.get(1));
            json.putObject("excursion").put("duration", 600.0);
            var clear = Json.MAPPER.treeToValue(json, CompositeEvent.class);
            store.append(rows, List.of(new Message.Composite(match.position(), clear)), today, Map.of());
        });

        String span = " " + today + "-" + (today + 600_000);
        assertThat(read(ALL)).containsExactly("back" + span, "set" + span, "unset" + span);
    }

    @Test
    void anAlarmOutlivesItsCompositeEventsAndAFloodOfMatches() {
        alarm("warm", "a", 10, 20L, 100);
        store.append(
                rows + 1,
                IntStream.range(0, 2_500)
                        .mapToObj(n -> StoreContract.at(100 + n, "door", "k"))
                        .toList(),
                100,
                Map.of());

        store.removeUpTo(2_502);
        prune(0, 1);

        assertThat(store.oldest(1)).isEmpty();
        assertThat(read(ALL)).containsExactly("a 10-20");
    }

    @Test
    void aPeriodHasThoseThatOverlapItAndPagesRunBothWays() {
        alarm("warm", "ends-at-start", 1, 100L, 0);
        alarm("warm", "stands", 2, null, 0);
        alarm("warm", "crosses-start", 50, 101L, 0);
        alarm("warm", "instant", 100, 100L, 0);
        alarm("cold", "same-start", 100, 500L, 0);
        alarm("warm", "starts-at-end", 200, 300L, 0);
        var period = new ExcursionStore.Filter(null, null, 100, 200);

        assertThat(read(period))
                .containsExactly("stands 2-null", "crosses-start 50-101", "instant 100-100", "same-start 100-500");
        assertThat(read(new ExcursionStore.Filter("cold", null, 100, 200))).containsExactly("same-start 100-500");
        assertThat(read(new ExcursionStore.Filter(null, "stands", 100, 200))).containsExactly("stands 2-null");
        assertThat(excursions.read(period, new ExcursionStore.Place(100, "same-start"), false, 2))
                .map(StoredExcursion::alarmId)
                .containsExactly("instant", "crosses-start");
    }

    @Test
    void ageCountsFromTheClearsArrivalAndAnActiveAlarmStays() {
        alarm("warm", "old", 10, 20L, 1_000);
        alarm("warm", "stands", 11, null, 1_000);
        alarm("warm", "uploaded", 1, 2L, 5_000);

        prune(2_000, 99);

        assertThat(read(ALL)).containsExactly("uploaded 1-2", "stands 11-null");
        assertThat(excursions.catchUp(9_000).removedUpTo()).isEqualTo(Map.of("warm", 20L));
        assertThat(excursions.catchUp(9_000).begins()).isEqualTo(1_000);
    }

    @Test
    void aRuleThatChattersLosesOnlyItsOwnHistory() {
        alarm("warm", "rare", 1, 2L, 1);
        IntStream.range(10, 60).forEach(n -> alarm("door", "d" + n, n, n + 1L, n));

        prune(0, 3);

        assertThat(read(ALL)).containsExactly("rare 1-2", "d58 58-59", "d59 59-60");
        assertThat(excursions.catchUp(0).removedUpTo()).isEqualTo(Map.of("door", 58L));
    }

    @Test
    void aCopyHasBothAndOneFromTheFirstReleaseGetsItsAlarmsFromItsCompositeEvents() throws IOException {
        alarm("warm", "a", 10, 20L, 100);
        var first = new ByteArrayOutputStream();
        context.getBean(Tables.class)
                .write(
                        List.of(Tables.Rows.of("forwarder_composite"), Tables.Rows.of("forwarder_note")),
                        first,
                        () -> {});
        alarm("warm", "b", 30, null, 100);
        store.removeUpTo(rows);
        store.audit(entry("1", "mute-rule", "rules/warm", Phase.DONE));
        byte[] current = copy();

        restore(first.toByteArray());
        assertThat(read(ALL)).containsExactly("a 10-20");

        restore(empty);
        restore(current);
        assertThat(read(ALL)).containsExactly("a 10-20", "b 30-null");
        assertThat(audit.read(EVERY, null, true, 9)).hasSize(1);
    }

    @Test
    void anEntryIsSettledByItsOutcomeHoweverOftenItComes() {
        for (Phase phase : List.of(Phase.UNCONFIRMED, Phase.DONE, Phase.UNCONFIRMED)) {
            store.audit(entry("1", "mute-rule", "rules/warm", phase));
        }
        store.audit(entry("2", "mute-rule", "rules/warm-2", Phase.UNCONFIRMED));
        store.audit(entry("3", "mute-rule", "rules/cold", Phase.UNCONFIRMED));
        store.audit(entry("3", "mute-rule", "rules/cold", Phase.WITHDRAWN));

        assertThat(audit.read(EVERY, null, false, 9))
                .map(AuditEntry::phase)
                .containsExactly(Phase.UNCONFIRMED, Phase.DONE);
        assertThat(audit.read(new AuditStore.Filter(null, null, "rules/warm", 0, 9), null, true, 9))
                .hasSize(1);
        assertThat(audit.read(new AuditStore.Filter(null, null, "rules", 0, 9), null, true, 9))
                .hasSize(2);
    }

    @Test
    void theAuditListLosesTheOldAndThenTheCommonest() {
        store.audit(entry("1", "create-rule", "rules/old", Phase.DONE));
        store.audit(entry("2", "create-rule", "rules/warm", Phase.DONE));
        IntStream.range(3, 10).forEach(n -> store.audit(entry("" + n, "put-row", "tables/assets", Phase.DONE)));

        audit.prune(2, 3);

        assertThat(audit.read(EVERY, null, true, 9)).map(AuditEntry::id).containsExactly("2", "8", "9");
    }

    private static AuditEntry entry(String id, String operation, String target, Phase phase) {
        return new AuditEntry(id, Long.parseLong(id), "night-shift", operation, target, Map.of(), phase);
    }

    /** The alarm's id is its key. */
    private void alarm(String rule, String key, long start, Long end, long storedAt) {
        append(rule, key, "RAISED", start, storedAt);
        if (end != null) {
            append(rule, key, "CLEARED", end, storedAt);
        }
    }

    private void append(String rule, String key, String state, long time, long storedAt) {
        Message.Composite match = StoreContract.at(++rows, rule, key);
        var json = Json.MAPPER.valueToTree(match.event()).asObject();
        json.put("state", state).put("alarmId", key).put("time", time);
        var event = Json.MAPPER.treeToValue(json, CompositeEvent.class);
        store.append(rows, List.of(new Message.Composite(match.position(), event)), storedAt, Map.of());
    }

    private static void prune(long closedBefore, int most) {
        excursions.catchUp(Long.MAX_VALUE);
        for (int round = 0; excursions.prune(closedBefore, most); round++) {
            assertThat(round).isLessThan(100);
        }
    }

    /** Reads one at a time, so that every cursor is tried. */
    private static List<String> read(ExcursionStore.Filter filter) {
        excursions.catchUp(Long.MAX_VALUE);
        List<String> found = new ArrayList<>();
        List<StoredExcursion> page = excursions.read(filter, null, true, 1);
        while (!page.isEmpty()) {
            StoredExcursion last = page.get(0);
            found.add(last.alarmId() + " " + last.start() + "-" + last.end());
            page = excursions.read(filter, new ExcursionStore.Place(last.start(), last.alarmId()), true, 1);
        }
        return found;
    }

    private static byte[] copy() throws IOException {
        var out = new ByteArrayOutputStream();
        store.writeTo(out, () -> {});
        return out.toByteArray();
    }

    private static void restore(byte[] copy) throws IOException {
        store.replaceFrom(new ByteArrayInputStream(copy), Bookmark.START, StoredNotes::check);
    }
}
