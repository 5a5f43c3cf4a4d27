package io.meerkat.forwarder;

import static io.meerkat.connectors.testing.Composites.composite;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.forwarder.retention.Retention;
import io.meerkat.forwarder.sinks.SinkSettings;
import io.meerkat.forwarder.sinks.SinkStatus;
import io.meerkat.forwarder.sinks.StuckSinks;
import io.meerkat.forwarder.testing.MemoryStore;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.Message;
import io.meerkat.messages.Position;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Json;
import io.meerkat.replication.definitions.AppliedChange;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.Lease;
import io.meerkat.replication.outbox.Outbox;
import io.meerkat.replication.testing.Life;
import io.meerkat.replication.testing.Machine;
import io.meerkat.replication.testing.SimulatedSite;
import io.meerkat.replication.trouble.TroubleReporter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Forwarders on a simulated site, with two producers that send the same composite events, and the sinks' target. */
final class SimulatedForwarders implements AutoCloseable {
    record Call(String by, String id, long at) {}

    /** One life of one forwarder. */
    record Running(
            Forwarder forwarder,
            Definitions definitions,
            Followers followers,
            LaggingBus bus,
            List<AppliedChange> applied) {}

    final SimulatedSite site;
    final List<Call> calls = new ArrayList<>();

    /** The failures that the target gives, by composite event. */
    final Map<String, CallResult> answers = new HashMap<>();

    final List<Long> refusedAt = new ArrayList<>();
    final List<String> produced = new ArrayList<>();
    Map<String, ?> properties = Map.of();
    String callKind = "http";
    Duration retention = Duration.ofDays(30);

    private final Map<Machine, Running> running = new HashMap<>();
    private final List<Outbox> producers = new ArrayList<>();
    private int revisions;

    SimulatedForwarders(long seed) {
        site = new SimulatedSite(seed);
        for (int i = 0; i < 2; i++) {
            site.start("producer", parts -> {
                var outbox = new Outbox(
                        parts.replica(),
                        parts.bus(),
                        parts.followers(),
                        Topic.COMPOSITES,
                        header -> new Message.Composites(header, List.of()));

                producers.add(outbox);
            });
        }
    }

    /** Starts one more, and waits until it is ready. */
    Machine add() {
        Machine machine = site.start("forwarder", this::assemble);
        awaitReady(machine);
        return machine;
    }

    void awaitReady(Machine machine) {
        site.await(
                machine.name() + " to be ready",
                () -> at(machine).followers().all().stream().allMatch(Follower::isCaughtUp));
    }

    Running at(Machine machine) {
        return running.get(machine);
    }

    static MemoryStore store(Machine machine) {
        return machine.kept(MemoryStore.class, MemoryStore::new);
    }

    Machine holder() {
        Supplier<Optional<Machine>> holder = () -> site.machines("forwarder").stream()
                .filter(machine -> machine.life().isRunning())
                .filter(machine -> machine.parts().replica().self().leases().getOrDefault(Forwarder.LEASE, false))
                .findAny();
        site.await("a holder", () -> holder.get().isPresent());
        site.world.runFor(2 * Lease.PERIOD_MILLIS);
        return holder.get().orElseThrow();
    }

    /** Does what a PUT of the sink at that replica does, and returns when that would be answered. */
    void register(Machine machine, String... rules) {
        Map<String, Object> sink = new HashMap<>(properties);
        sink.putAll(Map.of(
                "kind",
                "sink",
                "name",
                "archive",
                "rules",
                List.of(rules),
                callKind,
                Map.of("url", "http://127.0.0.1/simulated")));
        Running taker = at(machine);
        taker.applied().clear();
        site.publish(Topic.LOG, DefinitionChange.put("r" + ++revisions, Definition.parse(sink)));
        site.await("the definition", () -> !taker.applied().isEmpty());
        CompletableFuture<Void> answer =
                taker.forwarder().sinks().announce(taker.applied().get(0));
        site.await("the answer", answer::isDone);
        answer.join();
    }

    Registered sink(Machine machine) {
        return at(machine).definitions().find(Kind.SINK, "archive").orElseThrow();
    }

    SinkStatus status(Machine machine) {
        return at(machine).forwarder().sinks().status(sink(machine));
    }

    /** Has the producers send so many of a rule, one every 20 ms, and gives their ids. */
    List<String> produce(String rule, int count) {
        int first = produced.size();
        for (int number = first; number < first + count; number++) {
            produce(composite("c" + number, rule, "7"));
        }
        return List.copyOf(produced.subList(first, produced.size()));
    }

    void produce(CompositeEvent event) {
        var composite = new Message.Composite(new Position(1, produced.size(), 0), event);
        producers.forEach(producer -> producer.add(Json.MAPPER.writeValueAsBytes(composite)));
        produced.add(event.id());
        site.world.runFor(20);
    }

    List<String> delivered() {
        return calls.stream().map(Call::id).toList();
    }

    /** Waits for the last, and checks that each came for the first time in its turn. */
    void awaitDelivered(List<String> ids) {
        site.await("the last delivery", () -> delivered().contains(ids.get(ids.size() - 1)));
        site.world.runFor(5_000);
        assertThat(delivered().stream().distinct()).containsExactlyElementsOf(ids);
        assertThat(site.faults()).isEmpty();
    }

    @Override
    public void close() {
        site.close();
    }

    private void assemble(Machine.Parts parts) {
        Machine machine = parts.machine();
        MemoryStore store = store(machine);
        store.crash();
        var bus = new LaggingBus(parts.bus());
        var followers = new Followers(parts.replica(), bus, parts.folder(), parts.meters());
        Definitions definitions = new Machine.Parts(
                        parts.life(), parts.bus(), parts.replica(), followers, parts.folder(), parts.meters(), machine)
                .definitions(Kind.SINK);
        List<AppliedChange> applied = new ArrayList<>();
        definitions.onChange(Kind.SINK, applied::add);
        var forwarder = new Forwarder(
                followers,
                parts.replica(),
                bus,
                definitions,
                store,
                (call, composite, key) -> call(parts.life(), composite.id()),
                new SinkSettings(Duration.ofMillis(500), Duration.ofSeconds(2), Duration.ZERO),
                new Retention.Settings(retention));
        var stuck = new StuckSinks(forwarder.sinks(), parts.life(), new TroubleReporter(parts.replica(), followers));
        followers.runBeside(parts.life().worker("stuck-sinks", stuck::review));
        running.put(machine, new Running(forwarder, definitions, followers, bus, applied));
        followers.start();
        forwarder.start();
    }

    private CompletableFuture<CallResult> call(Life life, String id) {
        CallResult answer = answers.getOrDefault(id, CallResult.answered(200));
        if (answers.containsKey(id)) {
            refusedAt.add(site.world.now());
        } else {
            calls.add(new Call(life.name(), id, site.world.now()));
        }
        var result = new CompletableFuture<CallResult>();
        life.after(5, () -> result.complete(answer));
        return result;
    }
}
