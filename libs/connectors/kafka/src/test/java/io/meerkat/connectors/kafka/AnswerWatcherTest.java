package io.meerkat.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.apache.kafka.common.requests.RequestUtils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka's own classes write the answers, in every version that this release of its client knows. */
class AnswerWatcherTest {
    private final List<String> hosts = new ArrayList<>();
    private final AnswerWatcher watcher = new AnswerWatcher(hosts::add);

    static List<Short> metadataVersions() {
        return ApiKeys.METADATA.allVersions();
    }

    static List<Short> coordinatorVersions() {
        return ApiKeys.FIND_COORDINATOR.allVersions();
    }

    @ParameterizedTest
    @MethodSource("metadataVersions")
    void everyBrokerOfAMetadataAnswerIsSeen(short version) {
        String longName = "b".repeat(200);
        var answer = new MetadataResponseData();
        answer.brokers()
                .add(new MetadataResponseBroker().setNodeId(1).setHost("a").setRack("north"));
        answer.brokers().add(new MetadataResponseBroker().setNodeId(2).setHost(longName));
        if (version >= 9) {
            answer.brokers().find(1).unknownTaggedFields().add(new RawTaggedField(7, new byte[3]));
        }

        exchangeBehindAnother(ApiKeys.METADATA, version, answer);

        assertThat(hosts).containsExactly("a", longName);
    }

    @ParameterizedTest
    @MethodSource("coordinatorVersions")
    void everyCoordinatorIsSeen(short version) {
        var answer = new FindCoordinatorResponseData();
        if (version < 4) {
            answer.setHost("a");
        } else {
            answer.coordinators().add(new Coordinator().setKey("g").setHost("a").setErrorMessage(null));
            answer.coordinators().add(new Coordinator().setKey("h").setHost("b"));
        }

        exchangeBehindAnother(ApiKeys.FIND_COORDINATOR, version, answer);

        assertThat(hosts).isEqualTo(version < 4 ? List.of("a") : List.of("a", "b"));
    }

    @ParameterizedTest
    @ValueSource(ints = {(32 << 20) + 1, -1})
    void anAnswerOverTheLimitIsRefusedByItsSize(int size) {
        watcher.onSent(request(ApiKeys.FETCH, (short) 12));

        assertThatThrownBy(() -> watcher.onReceived(ByteBuffer.allocate(4).putInt(0, size)))
                .hasMessageContaining(size + " bytes");
    }

    /** Two requests are under way, and the bytes of their answers come one at a time. */
    private void exchangeBehindAnother(ApiKeys api, short version, ApiMessage answer) {
        watcher.onSent(request(ApiKeys.HEARTBEAT, (short) 0));
        watcher.onSent(request(api, version));
        ByteBuffer body =
                RequestUtils.serialize(new ResponseHeaderData(), api.responseHeaderVersion(version), answer, version);
        ByteBuffer stream = ByteBuffer.allocate(14 + body.remaining())
                .putInt(6)
                .put(new byte[6])
                .putInt(body.remaining())
                .put(body);
        for (int i = 0; i < stream.capacity(); i++) {
            watcher.onReceived(stream.slice(i, 1));
        }
    }

    private static ByteBuffer request(ApiKeys api, short version) {
        return ByteBuffer.allocate(12)
                .putInt(8)
                .putShort(api.id)
                .putShort(version)
                .putInt(1)
                .flip();
    }
}
