package io.meerkat.producer.testing;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Topic;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.execution.Execution;
import io.meerkat.model.message.Position;
import io.meerkat.model.value.Json;
import io.meerkat.producer.store.ProducerStore;
import io.meerkat.producer.store.Task;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A producer's store for one thread, which forgets in a {@link #crash} all that was not flushed. */
public final class MemoryProducerStore implements ProducerStore {
    private record Kept(Position position, String engine, long at) {}

    private record Posted(Topic topic, Letter letter) {}

    private record Copy(
            TreeMap<String, Kept> finals,
            TreeMap<Long, Long> floors,
            TreeMap<String, Row> rows,
            TreeMap<String, Task> tasks,
            TreeMap<String, CompositeEvent> events,
            TreeMap<Long, Posted> letters,
            long lastNumber) {}

    private final TreeMap<String, Kept> finals = new TreeMap<>();
    private final TreeMap<Long, Long> floors = new TreeMap<>();
    private final TreeMap<String, Row> rows = new TreeMap<>();
    private final TreeMap<String, Task> tasks = new TreeMap<>();
    private final TreeMap<String, CompositeEvent> events = new TreeMap<>();
    private final TreeMap<Long, Posted> letters = new TreeMap<>();
    private final Map<Own, TreeMap<String, Long>> own =
            Map.of(Own.LIVES, new TreeMap<>(), Own.UNPUBLISHED, new TreeMap<>());
    private final TreeMap<String, Bookmark> bookmarks = new TreeMap<>();
    /** Takes back each change since the last flush. */
    private final List<Runnable> undo = new ArrayList<>();

    private long lastNumber;
    private int flushes;
    private boolean full;

    public void crash() {
        undoTo(0);
    }

    /** While the disk is full, every change and every flush throws. */
    public void full(boolean isFull) {
        full = isFull;
    }

    public int flushes() {
        return flushes;
    }

    @Override
    public void write(Runnable work) {
        int before = undo.size();
        try {
            work.run();
        } catch (RuntimeException e) {
            undoTo(before);
            throw e;
        }
    }

    @Override
    public void flush() {
        checkRoom();
        undo.clear();
        flushes++;
    }

    @Override
    public long nextNumber() {
        return ++lastNumber;
    }

    @Override
    public Bookmark bookmark() {
        return bookmarks.getOrDefault(READER, Bookmark.START);
    }

    @Override
    public void save(Bookmark bookmark) {
        set(bookmarks, READER, bookmark);
    }

    @Override
    public void writeTo(OutputStream out, Runnable pinned) throws IOException {
        out.write(Json.MAPPER.writeValueAsBytes(new Copy(finals, floors, rows, tasks, events, letters, lastNumber)));
        pinned.run();
    }

    @Override
    public void replaceFrom(InputStream in, Bookmark bookmark, Runnable also) throws IOException {
        Copy copy = Json.MAPPER.readValue(in.readAllBytes(), Copy.class);
        write(() -> {
            replace(finals, copy.finals());
            replace(floors, copy.floors());
            replace(rows, copy.rows());
            replace(tasks, copy.tasks());
            replace(events, copy.events());
            replace(letters, copy.letters());
            lastNumber = Math.max(lastNumber, copy.lastNumber());
            save(bookmark);
            also.run();
        });
        flush();
    }

    @Override
    public boolean hasFinal(String compositeId) {
        return finals.containsKey(compositeId);
    }

    @Override
    public boolean hasOtherEngineFrom(Position position, String engine) {
        var nextRecord = new Position(position.epoch(), position.offset() + 1, 0);
        return finals.values().stream()
                .anyMatch(kept -> !kept.engine().equals(engine)
                        && kept.position().compareTo(position) >= 0
                        && kept.position().compareTo(nextRecord) < 0);
    }

    @Override
    public void addFinal(String compositeId, Position position, String engine, long now) {
        set(finals, compositeId, new Kept(position, engine, now));
    }

    @Override
    public List<Position> removeFinals(long before, int atMost) {
        List<String> old = finals.keySet().stream()
                .filter(id -> finals.get(id).at() < before)
                .sorted(Comparator.comparingLong(id -> finals.get(id).at()))
                .limit(atMost)
                .toList();
        List<Position> positions =
                old.stream().map(id -> finals.get(id).position()).toList();
        old.forEach(id -> set(finals, id, null));
        return positions;
    }

    @Override
    public long floor(long epoch) {
        return floors.getOrDefault(epoch, -1L);
    }

    @Override
    public void setFloor(long epoch, long offset) {
        set(floors, epoch, offset);
    }

    @Override
    public Optional<Execution> execution(String id) {
        return Optional.ofNullable(rows.get(id)).map(Row::execution);
    }

    @Override
    public void put(Execution execution, long now) {
        Row before = rows.get(execution.id());
        set(rows, execution.id(), new Row(before == null ? nextNumber() : before.seq(), now, execution));
    }

    @Override
    public List<Row> list(Filter filter, long afterSeq, int atMost) {
        return first(
                rows.values().stream().filter(row -> row.seq() > afterSeq && matches(filter, row.execution())),
                Comparator.comparingLong(Row::seq),
                atMost);
    }

    @Override
    public List<Row> listBack(Filter filter, long beforeSeq, int atMost) {
        return first(
                rows.values().stream().filter(row -> row.seq() < beforeSeq && matches(filter, row.execution())),
                Comparator.comparingLong(Row::seq).reversed(),
                atMost);
    }

    @Override
    public List<Row> latest(int atMost) {
        return first(
                rows.values().stream(), Comparator.comparingLong(Row::changedAt).reversed(), atMost);
    }

    @Override
    public int removeExecutions(long before, int atMost) {
        List<String> old = rows.keySet().stream()
                .filter(id -> rows.get(id).changedAt() < before && !tasks.containsKey(id))
                .limit(atMost)
                .toList();
        old.forEach(id -> set(rows, id, null));
        return old.size();
    }

    @Override
    public void redate(long before, long now) {
        new TreeMap<>(finals).forEach((id, kept) -> {
            if (kept.at() < before) {
                addFinal(id, kept.position(), kept.engine(), now);
            }
        });
        rows.values().stream()
                .filter(row -> row.changedAt() < before)
                .toList()
                .forEach(row -> put(row.execution(), now));
    }

    @Override
    public Optional<Task> task(String id) {
        return Optional.ofNullable(tasks.get(id));
    }

    @Override
    public void add(Task task, CompositeEvent event) {
        update(task);
        set(events, task.id(), event);
    }

    @Override
    public void update(Task task) {
        set(tasks, task.id(), task);
    }

    @Override
    public void removeTask(String id) {
        set(tasks, id, null);
        set(events, id, null);
    }

    @Override
    public CompositeEvent eventOf(String taskId) {
        return Optional.ofNullable(events.get(taskId)).orElseThrow();
    }

    @Override
    public Optional<Task> firstOf(String lane) {
        return tasks.values().stream()
                .filter(task -> task.lane().equals(lane))
                .min(Comparator.comparingLong(Task::place));
    }

    @Override
    public List<Task> tasksAfter(String id, int atMost) {
        return tasks.tailMap(id, false).values().stream().limit(atMost).toList();
    }

    @Override
    public List<String> queues() {
        return tasks.values().stream().map(Task::queue).distinct().sorted().toList();
    }

    @Override
    public List<Task> due(String queue, long by, int atMost) {
        return first(
                tasks.values().stream()
                        .filter(task -> task.queue().equals(queue) && task.dueAt() != null && task.dueAt() <= by),
                Comparator.comparing(Task::dueAt).thenComparingLong(Task::place),
                atMost);
    }

    @Override
    public void post(Topic topic, byte[] body) {
        long seq = nextNumber();
        set(letters, seq, new Posted(topic, new Letter(seq, body)));
    }

    @Override
    public List<Letter> letters(Topic topic, long afterSeq, int atMost) {
        return letters.tailMap(afterSeq, false).values().stream()
                .filter(posted -> posted.topic() == topic)
                .map(Posted::letter)
                .limit(atMost)
                .toList();
    }

    @Override
    public void removeLetters(Topic topic, long upToSeq) {
        letters(topic, 0, Integer.MAX_VALUE).stream()
                .filter(letter -> letter.seq() <= upToSeq)
                .forEach(letter -> set(letters, letter.seq(), null));
    }

    @Override
    public List<String> own(Own set) {
        return first(own.get(set).keySet().stream(), Comparator.comparing(own.get(set)::get), Integer.MAX_VALUE);
    }

    @Override
    public void addOwn(Own set, String id) {
        set(own.get(set), id, nextNumber());
    }

    @Override
    public void removeOwn(Own set, String id) {
        set(own.get(set), id, null);
    }

    private <K, V> void set(Map<K, V> table, K key, V value) {
        checkRoom();
        V before = table.get(key);
        table.compute(key, (same, old) -> value);
        undo.add(() -> table.compute(key, (same, old) -> before));
    }

    private <K, V> void replace(Map<K, V> table, Map<K, V> copy) {
        List.copyOf(table.keySet()).forEach(key -> set(table, key, null));
        copy.forEach((key, value) -> set(table, key, value));
    }

    private void undoTo(int size) {
        while (undo.size() > size) {
            undo.remove(undo.size() - 1).run();
        }
    }

    private void checkRoom() {
        if (full) {
            throw new IllegalStateException("the disk is full");
        }
    }

    private static <T> List<T> first(Stream<T> all, Comparator<T> order, int atMost) {
        return all.sorted(order).limit(atMost).toList();
    }

    private static boolean matches(Filter filter, Execution execution) {
        return allows(filter.rule(), execution.cause().rule())
                && allows(filter.key(), execution.cause().key())
                && allows(filter.action(), execution.action())
                && allows(filter.status(), execution.status())
                && allows(filter.composite(), execution.cause().compositeId());
    }

    private static boolean allows(Object wanted, Object actual) {
        return wanted == null || wanted.equals(actual);
    }
}
