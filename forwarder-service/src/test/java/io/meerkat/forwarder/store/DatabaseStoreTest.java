package io.meerkat.forwarder.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.Bookmark;
import io.meerkat.messages.Message;
import io.meerkat.service.database.Tables;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.task.support.TaskExecutorAdapter;

class DatabaseStoreTest extends StoreContract {
    private final List<ConfigurableApplicationContext> contexts = new ArrayList<>();

    @TempDir
    Path folder;

    @Override
    ForwarderStore open() {
        contexts.add(StoreContext.start(folder.resolve("data" + contexts.size())));
        return contexts.get(contexts.size() - 1).getBean(ForwarderStore.class);
    }

    @AfterEach
    void close() {
        contexts.forEach(ConfigurableApplicationContext::close);
    }

    @Test
    void aCopyThatHasItsDeadLettersAmongItsNotesGivesThemAll() throws IOException {
        ForwarderStore store = open();
        Message.Composite event = at(10, "dry", "a");
        store.putNotes(Map.of(
                "letter sink archive i1 c10", StoredNotes.encode(letter("archive", event)),
                "copy sink archive i1 c10", StoredNotes.encode(event),
                "letter sink pager i1 c10", StoredNotes.encode(letter("pager", event)),
                "sink archive i1", StoredNotes.encode(1)));
        var copy = new ByteArrayOutputStream();
        contexts.get(0)
                .getBean(Tables.class)
                .write(
                        List.of(Tables.Rows.of("forwarder_composite"), Tables.Rows.of("forwarder_note")),
                        copy,
                        () -> {});
        store.putDeadLetter(letter("own", event), event);

        store.replaceFrom(new ByteArrayInputStream(copy.toByteArray()), Bookmark.START, StoredNotes::check);

        assertThat(store.deadLetters()).containsExactlyInAnyOrder(letter("archive", event), letter("pager", event));
        assertThat(store.copyOf(letter("archive", event))).contains(event);
        assertThat(store.notes("")).containsOnlyKeys("sink archive i1");
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void itStartsStoresAndDeliversWhileHibernateIsHeldUp() {
        var release = new CompletableFuture<Void>();
        var held = new TaskExecutorAdapter(task -> {
            var unused = release.thenRunAsync(task);
        });
        contexts.add(StoreContext.builder(folder)
                .initializers(context -> context.getBeanFactory().registerSingleton("applicationTaskExecutor", held))
                .run());
        ForwarderStore store = contexts.get(0).getBean(ForwarderStore.class);
        Message.Composite event = at(10, "dry", "a");
        var search = new FutureTask<>(() -> store.read(CompositeFilter.ofRules(List.of("dry")), 0, 1, 9));
        try {
            store.append(1, List.of(event), 0, Map.of());
            assertThat(store.next(List.of("dry"), 0, 1)).contains(event);
            assertThat(store.deadLetters()).isEmpty();

            // This thread waits for Hibernate with Spring's lock held, so Hibernate must start without that lock.
            var searcher = new Thread(search);
            searcher.start();
            await().atMost(Duration.ofMinutes(1)).until(() -> searcher.getState() == Thread.State.WAITING);
        } finally {
            release.complete(null);
        }

        assertThat(search).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(List.of(event));
    }
}
