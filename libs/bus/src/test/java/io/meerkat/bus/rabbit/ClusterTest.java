package io.meerkat.bus.rabbit;

import static io.meerkat.bus.Recorder.eventually;
import static io.meerkat.bus.Recorder.numbered;
import static io.meerkat.bus.Recorder.publish;
import static io.meerkat.bus.Recorder.reading;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.ConnectionFactory;
import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Bus;
import io.meerkat.bus.Gap;
import io.meerkat.bus.NoteListener;
import io.meerkat.bus.Topic;
import io.meerkat.bus.testing.PrivateBroker;
import io.meerkat.bus.testing.PrivateNode;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Faults of a real cluster, with the bus's default settings. It prints the pauses that it measures. */
@Tag(PrivateBroker.CLUSTER_TAG)
@Timeout(600)
class ClusterTest {
    private static final Duration STEP = Duration.ofMillis(50);
    // The test runner keeps System.out in its reports, while these figures belong in the build's own output.
    private static final PrintStream REPORT = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    private static PrivateBroker broker;

    private final List<Bus> opened = new ArrayList<>();
    private final Set<String> sites = new HashSet<>();

    /** The last node joins only after the site {@code early} has made its streams. */
    @BeforeAll
    static void startCluster() {
        broker = PrivateBroker.clusterWithALatecomer();
        try (Bus bus = connect("early", node(1))) {
            eventually().ignoreExceptions().untilAsserted(() -> publish(bus, "first"));
        }
        node(3).start();
        // What elects the streams' leaders takes up to a minute to admit a new node, and needs both others till then.
        String members = "element(2, ra:members({rabbit_stream_coordinator, node()})).";
        eventually()
                .pollDelay(Duration.ofSeconds(5))
                .pollInterval(Duration.ofSeconds(5))
                .atMost(Duration.ofMinutes(3))
                .until(() -> broker.control("eval", members).contains(node(3).name()));
    }

    @AfterEach
    void mendCluster() throws Exception {
        opened.forEach(Bus::close);
        broker.nodes().stream().filter(node -> !node.isRunning()).forEach(node -> {
            node.kill();
            node.start();
        });
        // Streams that were left over would lengthen the elections of later tests.
        try (var connection = new ConnectionFactory().newConnection(Address.parseAddresses(broker.address()))) {
            var channel = connection.createChannel();
            for (String site : sites) {
                for (Topic topic : Topic.values()) {
                    channel.queueDelete(site + "." + topic.name().toLowerCase(Locale.ROOT));
                }
            }
        }
    }

    @AfterAll
    static void closeCluster() {
        if (broker != null) {
            broker.close();
        }
    }

    /** Every new channel asks the first node before the others, which makes that the worst one to lose. */
    @ParameterizedTest
    @CsvSource({"freeze, 1, 30", "kill, 1, 5", "freeze, 3, 30", "kill, 3, 5"})
    void losingOneNodeLosesNothingAndPausesBriefly(String fault, int lost, int limitSeconds) {
        Duration limit = Duration.ofSeconds(limitSeconds);
        PrivateNode victim = node(lost);
        PrivateNode survivor = node(2);
        Map<String, Traffic> cases = new LinkedHashMap<>();
        cases.put("both", traffic(fault + lost + "both", victim, victim));
        cases.put("leader", traffic(fault + lost + "leader", victim, survivor));
        cases.put("connection", traffic(fault + lost + "connection", survivor, victim));
        cases.put("neither", traffic(fault + lost + "neither", survivor, survivor));
        assertThat(broker.leaderOf(fault + lost + "leader.log")).isSameAs(victim);
        eventually().pollInterval(STEP).until(() -> {
            cases.values().forEach(Traffic::step);
            return cases.values().stream().flatMap(Traffic::pauses).allMatch(Traffic.Pause::hasBegun);
        });

        cases.values().stream().flatMap(Traffic::pauses).forEach(Traffic.Pause::restart);
        var harm = CompletableFuture.runAsync(fault.equals("kill") ? victim::kill : victim::freeze);
        while (!harm.isDone()) {
            run(cases.values(), STEP);
        }
        harm.join();
        run(cases.values(), limit.plusSeconds(8));

        var softly = new SoftAssertions();
        cases.forEach((held, traffic) -> {
            REPORT.printf("%s node %d, holding %s: %s%n", fault, lost, held, traffic);
            traffic.pauses()
                    .forEach(
                            pause -> softly.assertThat(pause.longest()).as(held).isLessThan(limit));
            softly.assertThat(fault.equals("kill") && traffic.sawAnOutage())
                    .as("an outage")
                    .isFalse();
        });
        cases.values().forEach(Traffic::assertNothingLost);
        softly.assertAll();
    }

    private Traffic traffic(String site, PrivateNode leader, PrivateNode connected) {
        // A new stream is led by the node on which it was declared.
        try (Bus founder = connect(site, leader)) {
            for (Topic topic : Topic.values()) {
                founder.publish(topic, new byte[0]).join();
            }
        }
        return new Traffic(open(site, connected), open(site, connected));
    }

    private static void run(Collection<Traffic> all, Duration time) {
        for (long steps = time.dividedBy(STEP); steps > 0; steps--) {
            all.forEach(Traffic::step);
            LockSupport.parkNanos(STEP.toNanos());
        }
    }

    @Test
    void aReaderLeavesANodeThatJoinedTooLateToHoldItsStream() {
        assertThat(broker.replicasOf("early.log")).containsExactly(node(1), node(2));
        Bus bus = open("early", node(3));

        publish(bus, "second");

        assertThat(reading(bus, Bookmark.START).textsOnceItHas("second")).startsWith("first");
    }

    @Test
    void aStreamMadeWhileANodeWasDownSurvivesTheLossOfAnother() {
        node(3).kill();
        Bus bus = open("degraded", node(1));
        eventually().ignoreExceptions().untilAsserted(() -> publish(bus, "first"));
        node(3).start();
        assertThat(broker.replicasOf("degraded.log")).hasSize(3);

        node(1).kill();

        eventually().ignoreExceptions().untilAsserted(() -> publish(bus, "second"));
        assertThat(reading(open("degraded", node(3)), Bookmark.START).textsOnceItHas("second"))
                .startsWith("first");
    }

    @Test
    void aTailLostEverywhereIsNoticedOnAnIdleTopicAndEpochsConverge() {
        Bus bus = open("power", node(1));
        var far = reading(bus, Bookmark.START);
        numbered("old", 40).forEach(text -> publish(bus, text));
        far.awaits("old39");

        broker.kill();
        REPORT.println("Outage after the last node was killed: "
                + timeUntil(() -> bus.outage().isPresent()));
        broker.nodes()
                .forEach(node -> node.cutTail("power.log", far.awaits("old30").offset()));
        broker.restart();

        REPORT.println(
                "Cut noticed after the restart: " + timeUntil(() -> !far.gaps().isEmpty()));
        assertThat(far.awaitsGap().kind()).isEqualTo(Gap.Kind.REWOUND);
        Bus other = open("power", node(2));
        var near = reading(other, far.awaits("old10").bookmark());
        eventually().ignoreExceptions().untilAsserted(() -> publish(other, "new"));
        long epoch = far.awaits("new").epoch();
        eventually().ignoreExceptions().untilAsserted(() -> publish(bus, "end"));

        assertThat(epoch).isGreaterThan(far.awaits("old39").epoch());
        assertThat(near.awaits("end").epoch()).isEqualTo(far.awaits("end").epoch());
        assertThat(far.awaits("end").lineage()).isLessThan(near.awaits("end").lineage());
        assertThat(near.texts()).doesNotContain("old30");
        assertThat(far.gaps()).hasSize(1);
        assertThat(near.gaps()).isEmpty();
    }

    @Test
    void anAlarmIsAnOutageUntilItEndsAndNotesOutliveItAndTheirQueue() {
        Bus bus = open("alarm", node(1));
        var noteListener = NoteListener.at(bus, "all");
        noteListener.hearsFrom(bus, "before");
        publish(bus, "before");

        broker.control("set_vm_memory_high_watermark", "absolute", "1MB");
        try {
            eventually().until(() -> bus.publish(Topic.SIGNALS, new byte[1]).isCompletedExceptionally());
            assertThat(bus.outage()).get().asString().contains("memory");
        } finally {
            broker.control("set_vm_memory_high_watermark", "0.6");
        }
        REPORT.println(
                "Outage over after the alarm: " + timeUntil(() -> bus.outage().isEmpty()));
        REPORT.println("Notes after the alarm: "
                + timeUntil(() -> !noteListener.hearsFrom(bus, "after").isEmpty()));
        publish(bus, "after");

        String queue = broker.control("list_queues", "--silent", "name")
                .lines()
                .filter(name -> name.startsWith("alarm.notes."))
                .findFirst()
                .orElseThrow();
        broker.control("delete_queue", "--force", queue);

        assertThat(noteListener.hearsFrom(bus, "again")).contains("before", "after", "again");
    }

    private static String timeUntil(Callable<Boolean> condition) {
        long start = System.nanoTime();
        eventually().until(condition);
        return Duration.ofNanos(System.nanoTime() - start).toMillis() + " ms";
    }

    private static PrivateNode node(int number) {
        return broker.nodes().get(number - 1);
    }

    private Bus open(String site, PrivateNode preferred) {
        Bus bus = connect(site, preferred);
        opened.add(bus);
        sites.add(site);
        return bus;
    }

    private static Bus connect(String site, PrivateNode preferred) {
        var nodes = new ArrayList<>(broker.nodes());
        Collections.rotate(nodes, -nodes.indexOf(preferred));
        return RabbitBus.connect(
                new ConnectionFactory(),
                nodes.stream().map(node -> Address.parseAddress(node.address())).toList(),
                RabbitBus.Options.DEFAULT.withSite(site));
    }
}
